"""Check a proof file in exact fractions: python checker.py proof.json

The exit status is 0 if the file's claim is proved, and 1 otherwise. The claim is about
f(X) = Σ (XXᵀ − ZZᵀ)ᵢⱼ², summed over the observed (i, j) and (j, i), for X shaped like Z.
The witness is never trusted. Theorems, parts and steps are those of the bmmc book.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, product
from math import isqrt, lcm
from operator import mul
from typing import Any

BYTES, ROWS, RANK, UNKNOWNS, TERMS = 32 * 2**20, 10_000, 20, 400, 2_000_000  # limits on the work
DIGITS = 400  # enough for the numerator and the denominator of any float
PRIME = 2**127 - 1

Matrix = list[list[Fraction]]
Pairs = set[tuple[int, int]]  # Ω, with both (i, j) and (j, i)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise ValueError(reason)


# Reading. Every value in the file passes through one of these.


def without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(items)) == len(items), "a key is repeated")
    return dict(items)


def fields(value: Any, name: str, keys: str) -> list[Any]:
    expected = keys.split()
    require(type(value) is dict and set(value) == set(expected), f"{name} needs just {expected}")
    return [value[key] for key in expected]


def sized(value: Any, name: str, least: int, most: int) -> list[Any]:
    fits = type(value) is list and least <= len(value) <= most
    length = least if least == most else f"{least} to {most}"
    require(fits, f"{name} must be a list of length {length}")
    return value


def indices(value: Any, name: str, least: int, most: int, *, end: int) -> list[int]:
    for item in sized(value, name, least, most):
        require(type(item) is int and 0 <= item < end, f"{name} needs integers from 0 to {end - 1}")
    return value


def numbers(value: Any, name: str, length: int) -> list[Fraction]:
    """A bound on the common denominator keeps every later sum short."""
    form = re.compile(f"-?[0-9]{{1,{DIGITS}}}/[1-9][0-9]{{0,{DIGITS - 1}}}")
    result, common, too_large = [], 1, 10**DIGITS
    for text in sized(value, name, length, length):
        exact = type(text) is str and form.fullmatch(text)
        require(exact, f'{name} needs fractions "p/q", each part of at most {DIGITS} digits')
        result.append(Fraction(text))
        common = lcm(common, result[-1].denominator)
        require(common < too_large, f"{name} has a common denominator of over {DIGITS} digits")
    return result


def matrix(value: Any, name: str, widths: list[int]) -> Matrix:
    rows = zip(sized(value, name, len(widths), len(widths)), widths, strict=True)
    texts = [text for row, width in rows for text in sized(row, f"a row of {name}", width, width)]
    entries = iter(numbers(texts, name, len(texts)))
    return [[next(entries) for _ in range(width)] for width in widths]


# Arithmetic.


def dot(u: Iterable[Any], v: Iterable[Any]) -> Any:
    return sum(map(mul, u, v))


def root_above(square: Fraction) -> Fraction:
    """At least √square, and within 2⁻⁶⁴ of it in proportion."""
    p, q = square.as_integer_ratio()
    return Fraction(isqrt(p * q * 4**64) + 1, q * 2**64) if p else Fraction(0)


def squares(entries: Iterable[Fraction]) -> Fraction:
    return sum((entry**2 for entry in entries), Fraction(0))


def residual(pairs: Pairs, x: Matrix, z: Matrix) -> dict[tuple[int, int], Fraction]:
    return {(i, j): dot(x[i], x[j]) - dot(z[i], z[j]) for i, j in pairs}


def hessian(pairs: Pairs, x: Matrix, z: Matrix) -> dict[Any, Fraction]:
    """Equation (7). The unknown Xᵢₐ is named (i, a)."""
    require(len(x) * len(x[0]) <= UNKNOWNS, f"this kind of proof needs n*r <= {UNKNOWNS}")
    h: dict[Any, Fraction] = defaultdict(Fraction)
    for (i, j), entry in residual(pairs, x, z).items():
        for a, b in product(range(len(x[0])), repeat=2):
            h[(i, a), (j, b)] += 4 * (x[j][a] * x[i][b] + entry * (a == b))
            h[(i, a), (i, b)] += 4 * x[j][a] * x[j][b]
    return h


def curvature_below(h: dict[Any, Fraction], free: list[Any], guess: Any, cholesky: Any) -> Fraction:
    """For any L, H = guess·I + LLᵀ + E, and so λ_min(H) ≥ guess − ‖E‖_F."""
    (guess,) = numbers([guess], "curvature", 1)
    factor = matrix(cholesky, "cholesky", list(range(1, len(free) + 1)))
    unit = max(abs(entry) for row in factor for entry in row) / 2**64 or Fraction(1)
    whole = [[round(entry / unit) for entry in row] for row in factor]  # L, in units, for speed
    error, area = Fraction(0), unit**2
    for k, row in enumerate(whole):
        error += (h[free[k], free[k]] - guess - area * dot(row, row)) ** 2
        error += 2 * sum((h[free[k], free[m]] - area * dot(row, whole[m])) ** 2 for m in range(k))
    return guess - root_above(error)


def nonsingular(block: Matrix) -> bool:
    """Gaussian elimination. An integer determinant that is not 0 modulo a prime is not 0."""
    common = lcm(*(entry.denominator for row in block for entry in row))
    rows = [[int(entry * common) % PRIME for entry in row] for row in block]
    for a in range(len(block)):
        top = max(rows, key=lambda row: row[a])
        if top[a] == 0:
            return False
        rows.remove(top)
        rows = [
            [(top[a] * u - row[a] * v) % PRIME for u, v in zip(row, top, strict=True)]
            for row in rows
        ]
    return True


def connected(vertices: set[int], edges: list[tuple[int, int]]) -> bool:
    around = defaultdict(set)
    for i, j in edges:
        around[i].add(j)
    pending = [min(vertices)]
    unseen = vertices - set(pending)
    while pending:
        found = around[pending.pop()] & unseen
        unseen -= found
        pending += found
    return not unseen


# The theorems. `ball` and `family` return how many classes of spurious minima they prove.


def ball(z: Matrix, pairs: Pairs, claim: Any, witness: Any) -> int:
    """Theorem A: a local minimum lies within the radius of the centre."""
    n, r = len(z), len(z[0])
    _, centre, radius = fields(claim, "claim", "spurious_classes centre radius")
    _, pivots, guess, cholesky = fields(witness, "witness", "kind pivots curvature cholesky")
    y, (rho,) = matrix(centre, "centre", [r] * n), numbers([radius], "radius", 1)
    require(len(set(indices(pivots, "pivots", r, r, end=n))) == r, "a pivot is repeated")
    fixed = {(i, b) for a, i in enumerate(pivots) for b in range(a + 1, r)}
    require(all(y[i][b] == 0 for i, b in fixed), "the centre is off the slice")
    free = [unknown for unknown in product(range(n), range(r)) if unknown not in fixed]
    curvature = curvature_below(hessian(pairs, y, z), free, guess, cholesky)
    residuals, gradient = residual(pairs, y, z), defaultdict[Any, Fraction](Fraction)
    for (i, j), a in product(pairs, range(r)):
        gradient[i, a] += 4 * residuals[i, j] * y[j][a]
    slope = root_above(squares(gradient[unknown] for unknown in free))
    size = root_above(squares(entry for row in y for entry in row))
    mu = curvature - 24 * size * rho - 12 * rho**2
    require(rho > 0 and slope < mu * rho, "the gradient is too large for the curvature")  # part 1
    clear = r == 1 or all(abs(y[i][a]) > rho for a, i in enumerate(pivots))
    require(clear, "the ball may hold a singular triangle")  # part 2
    return int(squares(residuals.values()) > (2 * size * rho + rho**2) ** 2)  # part 3


def family(z: Matrix, pairs: Pairs, claim: Any, witness: Any) -> int:
    """Theorems B, C and G put a minimum in 2^(r(|S| − 1)) classes. At most one is global."""
    n, r, m = len(z), len(z[0]), len(z) // len(z[0])
    fields(claim, "claim", "spurious_classes")
    chosen = indices(witness.get("independent_set"), "independent_set", 1, m, end=m)
    inside = set(chosen)
    require(len(inside) == len(chosen), "a block of S is repeated")
    ties = (i != j and i % r == j % r and {i // r, j // r} <= inside for i, j in pairs)
    require(not any(ties), "an observed entry ties two signs in S")
    # Proposition 1: a looped block fixes X up to rotation, and each full block hands that on.
    counts = Counter((i // r, j // r) for i, j in pairs)
    full = [edge for edge, count in counts.items() if count == r * r]
    require(all(counts[i, i] == r * r for i in chosen), "a block of S has no self-loop")
    require(connected(set(range(m)), full), "the graph of full blocks is disconnected")
    require(all(nonsingular(z[k * r : k * r + r]) for k in range(m)), "a block may be singular")
    tail = set(product(range(m * r, n), range(r)))
    require(tail <= pairs, "the last n mod r rows are not observed against the first block")
    {"boxes": boxes, "tubes": tubes, "barrier": barrier}[witness["kind"]](z, pairs, chosen, witness)
    return 2 ** (r * (len(chosen) - 1)) - 1


def boxes(z: Matrix, pairs: Pairs, chosen: list[int], witness: Any) -> None:
    """Theorem B, steps 2 and 3, with the sharper boxes: f rises outward on every face."""
    n = len(z)
    require(len(z[0]) == 1, "boxes need rank 1")
    *_, highs, lows, cuts = fields(witness, "witness", "kind independent_set high low cuts")
    high = numbers(highs, "high", n)
    low = dict(zip(chosen, numbers(lows, "low", len(chosen)), strict=True))
    require(all(0 < low[i] < high[i] for i in chosen), "the boxes need 0 < low < high on S")
    cuts = [sized(item, "a cut", 3, 3) for item in sized(cuts, "cuts", 0, len(pairs))]
    edges = [tuple(indices(item[:2], "a cut", 2, 2, end=n)) for item in cuts]
    cut = dict(zip(edges, numbers([item[2] for item in cuts], "cuts", len(cuts)), strict=True))
    require(len(cut) == len(cuts), "a cut is repeated")
    require(all(j not in low and k in low and (j, k) in pairs for j, k in cut), "a cut has no edge")
    around = defaultdict(list)
    for i, j in pairs:
        if i != j:
            around[i].append(j)
    require(sum(len(around[j]) for j, _ in cut) <= TERMS, f"the cuts have over {TERMS} terms")
    q = [entry**2 for (entry,) in z]

    def face(v: int, c: Fraction, ranges: dict[int, tuple[Fraction, Fraction]]) -> None:
        """Bound ωFᵥ from below on the face ωtᵥ = c, given the range of each neighbour's τ."""
        push = q[v] * c * (c * c - 1) * ((v, v) in pairs)
        for w, (first, last) in ranges.items():
            vertex = min(max(first, 1 / (2 * c)), last) if c > 0 else first
            push += q[w] * min(c * tau * tau - tau for tau in (first, vertex, last))
        require(push > 0, f"the gradient may point into a box along coordinate {v}")

    for i in chosen:
        face(i, high[i], {j: (-cut.get((j, i), high[j]), high[j]) for j in around[i]})
        face(i, -low[i], {j: (-high[j], cut.get((j, i), high[j])) for j in around[i]})
    for j in sorted(set(range(n)) - set(chosen)):
        own = {k: cut[j, k] for k in around[j] if (j, k) in cut}
        require(sum(sorted([high[j], high[j], *own.values()])[:2]) > 0, "a box is empty")
        # A neighbour in S may have either sign, and cτ² − τ is lower at the positive one.
        ranges = {w: (low.get(w, -high[w]), high[w]) for w in around[j]}
        face(j, high[j], ranges)
        for k, c in own.items():
            face(j, c, ranges | {k: (-high[k], -low[k])})


def unperturbed(z: Matrix, pairs: Pairs, chosen: list[int], scale: Any) -> tuple[Matrix, Fraction]:
    """Return the factor with I on S and 0 elsewhere, and ‖P‖_F² for the truth Z/scale."""
    r, inside, (scale,) = len(z[0]), set(chosen), numbers([scale], "scale", 1)
    require(scale > 0, "the scale must be positive")
    base = [[Fraction(i // r in inside and i % r == a) for a in range(r)] for i in range(len(z))]
    scaled = [[entry / scale for entry in row] for row in z]
    return base, squares(residual(pairs, base, scaled).values())


def tubes(z: Matrix, pairs: Pairs, chosen: list[int], witness: Any) -> None:
    """Theorem C: ‖P‖_F < λ/16 walls in each class (step 2), and λ ≤ 8 parts them (step 3)."""
    keys = "kind independent_set scale curvature cholesky"
    *_, scale, guess, cholesky = fields(witness, "witness", keys)
    r, (base, change) = len(z[0]), unperturbed(z, pairs, chosen, scale)
    h = hessian(pairs, base, base)
    for a, b in combinations(range(r), 2):  # add 8vvᵀ for each rotation v: no change across them
        turn = {(i * r + a, b): 1 for i in chosen} | {(i * r + b, a): -1 for i in chosen}
        for first, second in product(turn, repeat=2):
            h[first, second] += 8 * turn[first] * turn[second]
    free = list(product(range(len(z)), range(r)))
    curvature = min(curvature_below(h, free, guess, cholesky), Fraction(8))
    require(curvature > 0 and 16**2 * change < curvature**2, "the perturbation is too large")


def barrier(z: Matrix, pairs: Pairs, chosen: list[int], witness: Any) -> None:
    """Theorem G: G₂ is connected on S, every row is bounded, and ‖P‖_F < ½."""
    *_, scale = fields(witness, "witness", "kind independent_set scale")
    r, inside = len(z[0]), set(chosen)
    counts = Counter((i // r, j // r) for i, j in pairs if i % r != j % r)
    edges = [edge for edge, count in counts.items() if count == r * r - r]
    linked = r == 1 or connected(inside, edges)
    require(linked, "the off-diagonal blocks do not connect S")  # step 2
    against = Counter((i, j // r) for i, j in pairs if j // r in inside)
    held = {i for (i, _), count in against.items() if count == r}
    held |= {i for i, j in pairs if i == j}
    bounded = len(held) == len(z)
    require(bounded, "S is not maximal: a row sees neither itself nor a block of S")  # step 3
    _, change = unperturbed(z, pairs, chosen, scale)
    require(change < Fraction(1, 4), "the perturbation is too large")  # step 4


def check(path: Any) -> str:
    """Return what the file proves, or raise ValueError with the reason that it does not."""
    with open(path, "rb") as file:
        data = file.read(BYTES + 1)
    require(len(data) <= BYTES, f"the file has over {BYTES} bytes")
    try:
        proof = json.loads(data.decode(), object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is damaged, or is not JSON: {error}") from None
    keys = "format_version factor observed claim witness"
    version, factor, observed, claim, witness = fields(proof, "the file", keys)
    require(type(version) is int and version == 1, "this checker reads format_version 1 only")
    n = len(sized(factor, "factor", 1, ROWS))
    r = len(sized(factor[0], "a row of factor", 1, min(n, RANK)))
    z, pairs = matrix(factor, "factor", [r] * n), set[tuple[int, int]]()
    for pair in sized(observed, "observed", 1, TERMS // r):
        i, j = indices(pair, "an observed pair", 2, 2, end=n)
        require(i <= j and (i, j) not in pairs, "observed must list each pair once, with i <= j")
        pairs |= {(i, j), (j, i)}
    kind = type(witness) is dict and witness.get("kind")
    require(kind in ("ball", "boxes", "tubes", "barrier"), "the witness is of no known kind")
    proved = (ball if kind == "ball" else family)(z, pairs, claim, witness)
    count = claim["spurious_classes"]
    require(type(count) is int and count >= 0, "spurious_classes must be an integer, 0 or more")
    require(count <= proved, "more spurious classes are claimed than the witness proves")
    where = ", and one local minimum is in the claimed ball" if kind == "ball" else ""
    return f"the classes of spurious local minima number at least {count}{where}"


if __name__ == "__main__":
    try:
        require(len(sys.argv) == 2, "name one file, as in: python checker.py proof.json")
        print(f"Proved: {check(sys.argv[1])}.")
    except (ValueError, OSError) as failure:
        sys.exit(f"Not proved: {failure}.")
