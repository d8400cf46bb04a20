"""The residual and the Hessian of f, and bounds on them, in Arb's ball arithmetic."""

from collections.abc import Iterable

from flint import arb, arb_mat

Pairs = list[tuple[int, int]]
Rows = list[list[arb]]
Floats = list[list[float]]


def exact(matrix: Floats) -> Rows:
    return [[arb(entry) for entry in row] for row in matrix]


def dot(u: Iterable[arb], v: Iterable[arb]) -> arb:
    return sum((a * b for a, b in zip(u, v, strict=True)), arb(0))


def norm_above(entries: Iterable[arb]) -> arb:
    sizes = [entry.abs_upper() for entry in entries]
    return dot(sizes, sizes).sqrt().upper()


def residual(pairs: Pairs, x: Rows, z: Rows) -> list[arb]:
    return [dot(x[i], x[j]) - dot(z[i], z[j]) for i, j in pairs]


def hessian(pairs: Pairs, x: Rows, residuals: list[arb]) -> Rows:
    r = len(x[0])
    h = [[arb(0)] * (len(x) * r) for _ in range(len(x) * r)]
    for (i, j), entry in zip(pairs, residuals, strict=True):
        for a in range(r):
            h[i * r + a][j * r + a] += 4 * entry
            for b in range(r):
                h[i * r + a][j * r + b] += 4 * x[j][a] * x[i][b]
                h[i * r + a][i * r + b] += 4 * x[j][a] * x[j][b]
    return h


def eigenvalue_below(h: Rows, guess: float, cholesky: Floats) -> arb:
    """For any L, H = guess·I + LLᵀ + E, and so λ_min(H) ≥ guess − ‖E‖_F."""
    factor = arb_mat(exact(cholesky))
    error = arb_mat(h) - factor * factor.transpose()
    for k in range(len(h)):
        error[k, k] -= arb(guess)
    return (arb(guess) - norm_above(error.entries())).lower()
