"""Finding the labels and the numbers among a table's cells, as people and spreadsheets save it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import Array
from .._errors import InputError
from .._model.partial import is_count, require_distinct
from .cells import Lines
from .formats import without_marks

UNOBSERVED = {"", "na", "n/a", "nan", "-nan", "-nan(ind)", "#n/a", "<na>", "null", "none", "?"}
NUMBER = r"[-+]?(\d+[.]?\d*|[.]\d+)([eE][-+]?\d+)?"
NUMERIC = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")  # a number in some convention
TITLE = "If there is a title above the table, pass skip_rows."


@dataclass(frozen=True)
class Layout:
    """What the caller of `read_matrix` said of the table."""

    decimal: str
    labels: bool | str | None
    missing: set[str]  # in lower case
    diagonal: bool
    pairs: bool | None


def read_table(lines: Lines, layout: Layout) -> Any:
    """Return a square array, a labelled square frame, or a frame of (row, column, value)."""
    width = max(map(len, lines.values()), default=0)
    padded = [line + [""] * (width - len(line)) for line in lines.values()]
    cells = pd.DataFrame(padded, index=list(lines), columns=range(1, width + 1), dtype=object)
    filled = _without_margins(cells)
    if filled.empty:
        if cells.empty or len(cells) != cells.shape[1]:
            raise InputError("The table is empty. Check the file, and skip_rows.")
        return np.full(cells.shape, np.nan)
    if layout.pairs or (layout.pairs is None and _lists_pairs(filled, layout)):
        return _pairs(filled, layout)
    has_top = has_side = bool(layout.labels)
    if layout.labels is None:
        has_top, has_side = _find_labels(filled.to_numpy(), cells.shape, layout)
    if has_top or has_side:
        return _labelled(cells.loc[filled.index[0] :], has_top, has_side, layout)
    return _numbers(_square(cells, min(cells.shape)), layout)


def _without_margins(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows, and empty columns at the right."""
    used = (cells != "").to_numpy(dtype=bool)
    width = np.flatnonzero(used.any(axis=0)).max(initial=-1) + 1
    return cells.iloc[used.any(axis=1), :width]


def _lists_pairs(filled: pd.DataFrame, layout: Layout) -> bool:
    """Whether the lines are (row, column, value), and cannot be a square table."""
    body = _without_line_numbers(filled).iloc[1:]
    if body.shape[1] != 3:
        return False
    rows, columns = body.iloc[:, 0].tolist(), body.iloc[:, 1].tolist()
    if _are_words(rows, layout) and _are_words(columns, layout) and "" not in columns:
        return True
    return len(body) > 3 and all(
        name.isdecimal() or _are_words([name], layout) for name in {*rows, *columns}
    )


def _without_line_numbers(filled: pd.DataFrame) -> pd.DataFrame:
    """R and pandas number the lines of a list, under an empty corner or a header one cell short."""
    if filled.shape[1] != 4 or not all(map(str.isdecimal, filled.iloc[1:, 0])):
        return filled
    corner, *_, last = filled.iloc[0]
    if corner and not last and not NUMERIC.fullmatch(corner):
        filled = filled.copy()
        filled.iloc[0] = np.roll(filled.iloc[0], 1)
    return filled.iloc[:, 1:] if filled.iat[0, 0] == "" else filled


def _pairs(filled: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    cells = _without_line_numbers(filled)
    if cells.shape[1] != 3:
        raise InputError(
            f"A list of pairs has 3 columns: row, column, value. Got {cells.shape[1]}."
        )
    row, column, value = first = cells.iloc[0].tolist()
    has_header = layout.labels
    if has_header is None:
        has_header = _are_words([value], layout) or row == column == ""
        is_new = not cells.iloc[1:, :2].isin([row, column]).any(axis=None)
        if not has_header and (first == ["0", "1", "2"] or (value == "0" and is_new)):
            raise _labels_or_data(first)  # pandas heads an unnamed column with its number
    body = cells.iloc[1:] if has_header else cells
    ends = body.iloc[:, :2]
    return ends.mask(ends == "").astype(object).assign(value=_numbers(body.iloc[:, 2:], layout))


def _find_labels(cells: Array, shape: tuple[int, int], layout: Layout) -> tuple[bool, bool]:
    """Say whether the first row, and the first column, hold labels."""
    corner, top, side = cells[0, 0], list(cells[0, 1:]), list(cells[1:, 0])
    if _are_words(top, layout):
        is_numbered = all(map(str.isdecimal, side)) and len(set(side)) == len(side) == len(top)
        return True, is_numbered or _are_words(side, layout)
    if _are_words(side, layout):
        return False, True
    # pandas numbers unlabelled columns and rows from 0; the table is then one line off square.
    if corner == "0" and is_count(["0", *top]) and len(top) + 2 in (shape[0], len(cells)):
        return True, False
    if corner == "0" and is_count(["0", *side]) and len(side) + 2 in (shape[1], len(top) + 1):
        return False, True
    if not top or "" in top or len(set(top)) < len(top) or sorted(top) != sorted(side):
        return False, False
    if _are_words([corner], layout):
        return True, True
    if corner or len(top) == 1:
        return False, False
    if top[0] == "0" and is_count(top):
        return True, True
    if top != side or _could_be_labels(top, cells[1:], layout):
        raise _labels_or_data(top)
    return False, False


def _could_be_labels(top: list[str], below: Array, layout: Layout) -> bool:
    """Beside an empty corner, numbers are a row of data only if nothing sets them apart."""
    if not all(map(NUMERIC.fullmatch, top)):
        return False
    has_fewer_decimals = _decimals(top) < _decimals(below.ravel())
    corner_is_only_gap = not any(cell.lower() in layout.missing for cell in below.diagonal(1))
    if len(top) > 2:
        alone_is_sorted = _are_sorted([top]) and not _are_sorted([top, *below])
        return has_fewer_decimals or corner_is_only_gap or alone_is_sorted or is_count(top)
    # Two numbers are always sorted, and often have one of the other marks by chance.
    if all(map(str.isdecimal, top)):
        return has_fewer_decimals or is_count(top) or min(map(len, top)) > 2
    return has_fewer_decimals and corner_is_only_gap


def _are_sorted(rows: list[Any]) -> bool:
    """Whether the numbers rise along every row, or fall along every row."""
    steps: list[float] = []
    for row in rows:
        numbers = pd.to_numeric([cell.replace(",", ".") for cell in row], errors="coerce")
        steps.extend(np.diff(numbers[~np.isnan(numbers)]))
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _decimals(cells: Iterable[str]) -> int:
    """The most digits after a decimal mark, up to 3: more are the mark of a computed number."""
    return max(map(len, re.findall(r"[.,](\d{1,3})", " ".join(cells))), default=0)


def _labels_or_data(top: list[str]) -> InputError:
    return InputError(
        f"The first row, {', '.join(top[:3])}…, could be labels or data. "
        "Pass labels=True or labels=False."
    )


def _are_words(cells: list[str], layout: Layout) -> bool:
    """Whether these can only be labels."""
    marks = layout.missing | {"-", "–", "."}
    has_text = any(cell.lower() not in marks for cell in cells)
    return has_text and not any(map(NUMERIC.fullmatch, cells))


def _labelled(cells: pd.DataFrame, has_top: bool, has_side: bool, layout: Layout) -> pd.DataFrame:
    header = _without_margins(cells.iloc[:1]).iloc[0].tolist()
    body = cells.iloc[1:] if has_top else cells
    rows = columns = header
    if has_side:
        body = body[(body != "").any(axis=1)]
        rows, body = body.iloc[:, 0].tolist(), body.iloc[:, 1:]
        if "" in rows:
            raise InputError(f"Line {body.index[rows.index('')]} has no label. Add one. {TITLE}")
        has_corner = header[0] == "" or len(header) != len(rows)
        columns = header[1:] if has_corner else header
        if not has_top or layout.labels == "rows":
            columns = rows
    require_distinct(rows)
    if len(columns) > len(rows):
        extra = next((label for label in columns if label and label not in rows), columns[-1])
        raise InputError(f"Column {extra!r} has no row. Remove it, or add its row. {TITLE}")
    if "" in columns or len(columns) < len(rows):
        raise InputError(f"A column has no label. Add one, or delete the column. {TITLE}")
    require_distinct(columns)
    if not layout.diagonal and body.shape[1] == len(rows) - 1:
        body = body.assign(last="")
    if not layout.diagonal and len(body) == len(rows) - 1:
        body = body.reindex([0, *body.index], fill_value="")
    frame = pd.DataFrame(_numbers(_square(body, len(rows), labelled=True), layout), rows, columns)
    if not layout.diagonal and rows[:-1] == columns[1:] and rows != columns:  # as R prints dist
        names = [columns[0], *rows]
        return frame.reindex(index=names, columns=names)
    return frame


def _square(cells: pd.DataFrame, n: int, *, labelled: bool = False) -> pd.DataFrame:
    """Tell a row with nothing observed from an empty row that is only spacing."""
    used = (cells != "").to_numpy(dtype=bool)
    filled = used.any(axis=1)
    if len(cells) > n and filled.sum() == n:
        cells, used = cells[filled], used[filled]
    if min(cells.shape) < n or used[n:].any() or used[:, n:].any():
        raise InputError(
            f"The table is not square: it has {len(cells)} rows and {cells.shape[1]} columns of "
            f"data. {TITLE} For numbers as labels, pass labels=True; for a triangle without its "
            "diagonal, diagonal=False; for lines of row, column and value, pairs=True. For "
            "decimal commas, pass decimal=',' and use another separator. Between spaces, write "
            "NA in each empty cell."
        )
    used = used[:n, :n]
    stray = np.flatnonzero(~used.any(axis=1) & used.any(axis=0))
    has_both_triangles = np.triu(used, 1).any() and np.tril(used, -1).any()
    if stray.size and has_both_triangles and not labelled:
        raise InputError(
            f"Line {cells.index[stray[0]]} is empty, but its column is not, so the rows may be "
            "out of step. Delete the line, or write NA in its cells."
        )
    return cells.iloc[:n, :n]


def _numbers(body: pd.DataFrame, layout: Layout) -> Array:
    cells, decimal = body.to_numpy(), layout.decimal
    number = re.compile(NUMBER.replace("[.]", f"[{decimal}]"))
    values = np.full(cells.shape, np.nan)
    for (i, j), cell in np.ndenumerate(cells):
        if cell.lower() in layout.missing:
            continue
        plain = cell.replace("−", "-")
        value = float(plain.replace(decimal, ".")) if number.fullmatch(plain) else np.inf
        if abs(value) == np.inf:
            cure = f"Write a number, or if it means unobserved, pass missing={[cell]}. {TITLE}"
            other = "," if decimal == "." else "."
            if NUMERIC.fullmatch(cell) and other in cell:
                cure = f"If {other!r} is the decimal mark, pass decimal={other!r}; else remove it."
            place = f"Line {body.index[i]}, column {body.columns[j]}"
            raise InputError(f"{place} holds {cell!r}, which is not a finite number. {cure}")
        values[i, j] = value
    return without_marks(values, layout.missing - UNOBSERVED)
