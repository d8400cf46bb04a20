"""The result of `diagnose`, and how it is shown."""

from dataclasses import dataclass
from html import escape
from typing import Any

from .._checks import TABLE_LIMIT, Array, within

Places = tuple[tuple[Any, Any], ...]
LISTED = 8  # places that fit on a line
FRAGILE = 100  # a sensitivity that costs two digits


@dataclass(frozen=True)
class Landscape:
    """What gradient descent did from random starts.

    Attributes
    ----------
    starts : int
    n_best : int
        Starts that reached the best fit that is known.
    n_minima : int
        Distinct classes of strict minima that the starts reached. There may be more.
    seed : int
    """

    starts: int
    n_best: int
    n_minima: int
    seed: int

    @property
    def share(self) -> float:
        """The share of starts that reached the best fit."""
        return self.n_best / self.starts

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for that share."""
        from scipy.stats import binomtest  # slow to load

        low, high = binomtest(self.n_best, self.starts).proportion_ci()
        return float(low), float(high)


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of `diagnose`, checked in floating point.

    Attributes
    ----------
    verdict : {"unique", "ambiguous", "inconsistent", "unknown"}
    reason : str
    factor : ndarray
        A completion's n×r factor; or, where none was found, the best least-squares fit found.
    misfit : float
        Its largest error on an observed entry, relative to the largest observation.
    witness : two factors, or None
        If ambiguous: different completions that both match.
    observe_next : tuple of pairs of labels
        If ambiguous or unknown: entries whose values would help to settle it.
    conflict : tuple of pairs of labels
        If inconsistent: entries that no PSD matrix of this rank matches together, to tol.
    labels : tuple
        The names of the rows; by default 0, 1, ….
    descent : Landscape, or None
    complexity : Complexity, or None
        The scale-free metric of the factor, if it is unique.
    notes : tuple of str
        What was left out, and why.
    sensitivity : float, or None
        If unique: errors of tol in the observations can move an entry of the completion by about
        this many times tol. It is the worst case found, mostly to first order; worse may exist.
    """

    verdict: str
    reason: str
    factor: Array
    misfit: float
    witness: tuple[Array, Array] | None
    observe_next: Places
    conflict: Places
    labels: tuple[Any, ...]
    descent: Landscape | None
    complexity: Any
    notes: tuple[str, ...]
    sensitivity: float | None = None

    @property
    def completed(self) -> Any:
        """XXᵀ for `factor`, as a DataFrame with the labels."""
        import pandas as pd  # slow to load

        within(TABLE_LIMIT, len(self.labels), "rows in a dense table", "Use factor.")
        return pd.DataFrame(self.factor @ self.factor.T, list(self.labels), list(self.labels))

    def _lines(self) -> list[tuple[str, str]]:
        n, r = self.factor.shape
        lines = [(f"{n} rows, rank {r}", f"{self.verdict}. {self.reason}")]
        if self.sensitivity is not None:
            lines.append(("Sensitivity", _sensitivity_text(self.sensitivity)))
        if self.conflict:
            lines.append(("In conflict", _places_text(self.conflict)))
        if self.observe_next:
            lines.append(("Observe next", _places_text(self.observe_next)))
        if self.misfit > 1e-9:
            text = f"misses by up to {self.misfit:.2g} of the largest entry."
            lines.append(("Best fit found", text))
        if self.descent:
            lines.append(("Gradient descent", _descent_text(self.descent, self.verdict)))
        if self.complexity:
            lines.append(("Distance to ambiguity", _distance_text(self.complexity)))
        return lines + [("Left out", note) for note in self.notes]

    def __repr__(self) -> str:
        return "\n".join(f"{title}: {text}" for title, text in self._lines())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th style="text-align:left;white-space:nowrap">{title}</th>'
            f'<td style="text-align:left">{escape(text)}</td></tr>'
            for title, text in self._lines()
        )
        return f'<table class="dataframe diagnosis tex2jax_ignore mathjax_ignore">{rows}</table>'


def _sensitivity_text(sensitivity: float) -> str:
    text = f"errors within tol can move the completion by about {sensitivity:.2g} × tol, or more."
    if sensitivity > FRAGILE:
        text += " It is fragile: trust the unobserved entries only if the data are exact."
    return text


def _places_text(places: Places) -> str:
    text = ", ".join(f"({i}, {j})" for i, j in places[:LISTED])
    if len(places) > LISTED:
        text += f", and {len(places) - LISTED} more"
    return text


def _descent_text(found: Landscape, verdict: str) -> str:
    low, high = found.interval
    text = f"{found.n_best} of {found.starts} random starts reached the best fit"
    text += f" (95%: {low:.0%} to {high:.0%})."
    if found.n_minima:
        text += f" Distinct strict minima found: {found.n_minima}."
    if verdict != "ambiguous":
        text += " It can be trusted here." if low > 0.9 else " Do not trust a single run."
    return text


def _distance_text(metric: Any) -> str:
    if not metric.witness:
        return "infinite; no data on this mask are ambiguous."
    if metric.lower == metric.upper:
        return f"{metric.upper:.3g}, relative to the data."
    return f"from {metric.lower:.3g} to {metric.upper:.3g}, relative to the data."
