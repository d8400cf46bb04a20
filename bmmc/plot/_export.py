"""A figure as files: PDF, PNG, its caption, and the numbers that it draws."""

import csv
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure

Points = tuple[str, str, Any]  # the series, its kind, and rows (x, y) or (x, y, value)


def export(figure: Figure, folder: Path, name: str, caption: str) -> None:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on the fonts' dates
    with mpl.rc_context({"pdf.fonttype": 42}):  # embeds TrueType fonts, as publishers ask
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    figure.savefig(folder / f"{name}.png", dpi=300)
    (folder / f"{name}.txt").write_text(caption + "\n", encoding="utf-8")
    with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["panel", "x_label", "y_label", "series", "kind", "x", "y", "value"])
        panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
        for panel, ax in enumerate(panels):
            for series, kind, rows in _drawn(ax):
                labels = [_text(s) for s in (ax.get_xlabel(), ax.get_ylabel(), series.lstrip("_"))]
                writer.writerows([panel, *labels, kind, *row, ""][:8] for row in rows.tolist())


def _text(label: str) -> str:
    """Keep a spreadsheet from running a label as a formula."""
    return "'" + label if label.startswith(("=", "+", "-", "@", "\t", "\r")) else label


def _drawn(ax: Axes) -> Iterator[Points]:
    for line in ax.lines:
        rows = np.array(line.get_xydata())
        # A rule across the whole panel has only one coordinate that is data.
        in_data = line.get_transform().contains_branch_seperately(ax.transData)
        rows[:, np.logical_not(in_data)] = np.nan
        yield str(line.get_label()), "line", rows
    for bars in ax.containers:
        if hasattr(bars, "datavalues"):
            rows = np.array([(bar.get_center()[0], bar.get_height()) for bar in bars])
            unnamed = str(bars.get_label()).startswith("_")  # a histogram names its first bar
            yield str((bars[0] if unnamed else bars).get_label()), "bar", rows
    for image in ax.images:
        values: Any = np.ma.filled(np.ma.asarray(image.get_array(), dtype=float), np.nan)
        i, j = np.indices(values.shape[:2])
        yield "", "image", np.column_stack([j.ravel(), i.ravel(), values.ravel()])
    for group in ax.collections:
        yield from _collection(group)


def _collection(group: Any) -> Iterator[Points]:
    name = str(group.get_label())
    if isinstance(group, QuadMesh):
        corners = np.asarray(group.get_coordinates())
        centres = ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)
        yield name, "mesh", np.column_stack([centres, np.asarray(group.get_array()).ravel()])
    elif isinstance(group, ContourSet):
        for level, path in zip(np.asarray(group.levels), group.get_paths(), strict=False):
            yield name, "contour", np.insert(np.asarray(path.vertices), 2, level, axis=1)
    elif isinstance(group, PathCollection):
        colours = [] if group.get_array() is None else [np.asarray(group.get_array())]
        yield name, "point", np.column_stack([np.asarray(group.get_offsets()), *colours])
    else:
        for path in group.get_paths():
            yield name, "outline", np.asarray(path.vertices)
