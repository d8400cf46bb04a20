# %% [markdown]
# # Assumption 2 and Lemmas 2–5: equal basins
#
# Many spurious minima do no harm if their basins are small. Section 5 shows that they are as large as the true one's. It works with the *gradient flow* $\dot x = -\nabla f(x)$,
# the limit of descent as the step shrinks, on the unperturbed [Example 2](examples.ipynb).
#
# > **Assumption 2.** On observed matrices of low rank, the curvature of the loss $g$ lies between $1 - \delta$ and $1 + \delta$, for some $\delta < 1$.
#
# > **Lemma 2.** If this holds with $\delta = O(1/n)$ and $n \ge 3$, some problem has $2^{\lceil n/2\rceil}$ global minima, and the flow from a random start reaches each with equal probability.
# > The start may have any density that depends only on $\|x\|$.
#
# The proof has two parts. There is no other place to stop, which uses Lemma 3. And flipping signs maps one basin onto another, which is Lemmas 4 and 5.

# %% tags=["parameters"]
n = 5  # size of the matrix, at least 3
starts = 4000  # for each test of equal probability
witness_starts = 8000  # for the loss that breaks the symmetry
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from scipy.optimize import root
from scipy.stats import binomtest, chisquare

import bmmc
from bmmc.losses import Coupled, WeightedSquares
from bmmc.optimisers import gradient_flow

bmmc.plot.use_style()
rng = np.random.default_rng(seed)
instance = bmmc.example2(n=n, gamma=0)
problem = instance.problem

# %% [markdown]
# ## Assumption 2
#
# The paper says that the sum of squares meets it with $\delta = 0$. Its Hessian is $2I$, so that is true of half the sum. The factor only changes the speed of the flow.

# %%
half = bmmc.Problem(problem, loss=WeightedSquares(np.full((n, n), 0.5)))
deltas = [bmmc.losses.check(p).delta for p in (problem, half)]
bmmc.verdict(
    "Assumption 2",
    "The example that follows it needs a factor ½: the sum of squares has δ = "
    f"{deltas[0]:.0f}, and half of it has δ = {deltas[1]:.0f}.",
    check=np.allclose(deltas, [1, 0], atol=1e-6),
    shows="corrected",
)

# %% [markdown]
# ## The symmetry
#
# > **Lemma 4.** For the unperturbed problem with squares, in any rank, $\nabla f(DX) = D\nabla f(X)$ if the diagonal blocks of $D$ are diagonal matrices of signs.
#
# > **Lemma 5.** In rank 1, if the flow from $x$ ends at $\hat x$, the flow from $Dx$ ends at $D\hat x$.
#
# The observed part of $M^*$ is diagonal, so flipping the signs of rows only flips signs in the residual. As printed, Lemma 4 leaves the other blocks of $D$ arbitrary. They must be zero.


# %%
def commutes(case, D):
    x = rng.standard_normal(case.factor.shape)
    return np.allclose(case.problem.gradient(D @ x), D @ case.problem.gradient(x))


blocky = bmmc.example2(n=8, rank=2, gamma=0)
signs = np.diag([1.0, -1, -1, 1, -1, 1, 1, -1])
tests = {
    "diagonal D": commutes(blocky, signs),
    "D with other blocks": commutes(blocky, signs + np.eye(8, k=4)),
    "after perturbing": commutes(blocky.at(0.1), signs),
}
print(tests)
bmmc.verdict(
    "Lemma 4",
    "The identity holds for diagonal D. The statement should say that D is block "
    "diagonal, as its proof assumes; it fails otherwise.",
    check=list(tests.values()) == [True, False, False],
    shows="corrected",
)

# %%
x0 = rng.standard_normal((50, n, 1))
flips = rng.choice([-1, 1], x0.shape)
bmmc.verdict(
    "Lemma 5",
    "On 50 random starts and sign patterns, the flipped start flows to the flipped "
    "end point.",
    check=np.allclose(
        gradient_flow(problem, flips * x0),
        flips * gradient_flow(problem, x0),
        atol=1e-6,
    ),
)

# %% [markdown]
# ## The basins
#
# At $n = 3$ there are four minima, $(\pm 1, 0, \pm 1)$. We colour a plane of starts by where they end. Beside the sum of squares we put a loss that couples two entries:
#
# $$g(R) = \tfrac12\|R\|_F^2 + \tfrac1{12}(R_{01} + R_{10})(R_{12} + R_{21}).$$
#
# It meets Assumption 2 with $\delta = 1/6 = 1/(2n)$, which the paper's proof allows. But it changes when the sign of $x_0$ is flipped.


# %%
def basin(problem, x0):
    """Number each end point by its signs on S, and check that it is a global minimum."""
    ends = gradient_flow(problem, x0, tol=1e-3)
    index = (ends[:, ::2, 0] < 0) @ 2 ** np.arange((problem.n + 1) // 2)
    return index, problem.value(ends) < 1e-4


three = bmmc.example2(n=3, gamma=0).problem
a, b = np.zeros((2, 3, 3))
a[0, 1] = a[1, 0] = b[1, 2] = b[2, 1] = 1
coupled = bmmc.Problem(three, loss=Coupled(a, b / 12))
mild = bmmc.Problem(three, loss=Coupled(a, b / 30))  # δ = 1/15 = 1/(5n), for later
report = bmmc.losses.check(coupled)
print(f"δ = {report.delta:.4f}; symmetric under sign flips: {report.sign_symmetric}")

# %% tags=["hide-input"]
grid = np.linspace(-2, 2, 100)
plane = np.stack(np.broadcast_arrays(grid, 2.0, grid[:, None]), axis=-1).reshape(
    -1, 3, 1
)
colours = ListedColormap(["#9CCBEA", "#F5D9A0", "#E8A97A", "#4A97C7"])
_, axes = plt.subplots(1, 2, figsize=(6.6, 3.3), sharey=True)
for ax, case, title in zip(
    axes, [three, coupled], ["squares", "the coupled loss"], strict=True
):
    ax.pcolormesh(
        grid,
        grid,
        basin(case, plane)[0].reshape(100, 100),
        cmap=colours,
        rasterized=True,
    )
    ax.plot([1, 1, -1, -1], [1, -1, 1, -1], "k*", ms=10)
    ax.axhline(0, ls="--", color="k", lw=0.6)
    ax.axvline(0, ls="--", color="k", lw=0.6)
    ax.set(title=title, xlabel="$x_0$", aspect="equal")
axes[0].set_ylabel("$x_2$")
bmmc.plot.show(
    "basins",
    "Basins of the four minima (stars), in the plane of starts with $x_1 = 2$. The "
    "symmetry predicts the dashed quadrants.",
)

# %% [markdown]
# ## Equal probability
#
# We count arrivals at each minimum, for Gaussian starts and for starts uniform in a ball, and apply a $\chi^2$ test. As a control, we move the Gaussian off centre.

# %%
gaussian = rng.standard_normal((3, starts, n, 1))
radii = 2 * rng.random((starts, 1, 1)) ** (1 / n)
distributions = {
    "Gaussian": gaussian[0],
    "uniform in a ball": radii
    * gaussian[1]
    / np.linalg.norm(gaussian[1], axis=1, keepdims=True),
    "off centre": gaussian[2] + 0.3,
}
minima, rows = 2 ** ((n + 1) // 2), {}
for name, x0 in distributions.items():
    index, arrived = basin(problem, x0)
    counts = np.bincount(index[arrived], minlength=minima)
    rows[name] = {
        "arrived": arrived.sum(),
        "fewest": counts.min(),
        "most": counts.max(),
        "p-value": chisquare(counts).pvalue,
    }
table = pd.DataFrame.from_dict(rows, orient="index")
table.round(3)

# %%
radial = table.iloc[:2]
bmmc.verdict(
    "Lemma 2",
    f"With squares, {radial.arrived.sum():,} of {2 * starts:,} radial starts reach "
    f"one of the {minima} global minima, with equal frequency (p = "
    f"{radial['p-value'].iloc[0]:.2f} and {radial['p-value'].iloc[1]:.2f}). For "
    "other losses the proof has a gap.",
    check=(radial["p-value"] > 0.001).all()
    and (radial.arrived > 0.999 * starts).all(),
    evidence="estimated",
    outside=[] if n >= 3 else ["n is below 3"],
)

# %% [markdown]
# Lemma 2 is stated for every loss under Assumption 2, but Lemmas 4 and 5 treat only squares. With the coupled loss, the basins of the proof's instance are not equal.
# This is a gap in the proof. It does not refute the statement, which only says that *some* instance exists.
#
# Exactly half of all starts have $x_0x_2 > 0$. So we need only count those that change sides on the way, which gives a far tighter estimate
# than counting arrivals. We also try a milder coupling, since the last section mends the proof with $\delta \le 1/(5n)$.

# %%
x0 = rng.standard_normal((witness_starts, 3, 1))
shares, unequal = [], []
for case in [coupled, mild]:
    change = np.isin(basin(case, x0)[0], [0, 3]) - 1.0 * (
        x0[:, 0, 0] * x0[:, 2, 0] > 0
    )
    shares.append(
        f"{0.5 + change.mean():.3f} ± {1.96 * change.std() / witness_starts**0.5:.3f}"
    )
    unequal.append(
        binomtest(np.sum(change > 0), max(np.sum(change != 0), 1)).pvalue < 0.001
    )

bmmc.verdict(
    "Proof of Lemma 2",
    "The symmetry step is proved for squares only; it extends to losses with g(DRD) "
    "= g(R). With a coupled loss that meets Assumption 2, the pair ±(1, 0, 1) gets "
    f"{shares[0]} of the starts at δ = 1/6, and {shares[1]} at δ = 1/15 (95%), not "
    "½.",
    check=all(unequal) and np.isclose(report.delta, 1 / 6),
    shows="slip",
    evidence="estimated",
)

# %% [markdown]
# ## No other place to stop
#
# > **Lemma 3.** At every critical point, $\|x_T\|\,\|x\| \le 2\sqrt2\,\delta\,\|R\|_F$.
#
# For squares this says that $x_T = 0$. To get a case where it says more, we use a random coupled loss, and look for critical points of every kind with a root finder.

# %%
a, b = (v / np.linalg.norm(v) for v in rng.standard_normal((2, n, n)) * problem.mask)
skewed = bmmc.Problem(problem, loss=Coupled(a + a.T, (b + b.T) / (4 * n)))
delta = bmmc.losses.check(skewed).delta

roots = [
    root(skewed.gradient, x, jac=skewed.hessian).x
    for x in rng.standard_normal((150, n))
]
critical = [
    x
    for x in roots
    if abs(skewed.gradient(x)).max() < 1e-7 and skewed.value(x) > 1e-6
]
worst = max(
    np.linalg.norm(x[1::2]) * np.linalg.norm(x) / np.linalg.norm(skewed.residual(x))
    for x in critical
)
bmmc.verdict(
    "Lemma 3",
    f"For a loss with δ = {delta:.3f}, the left side is at most {worst:.3f} ‖R‖ over "
    f"the critical points found; the bound is {2 * np.sqrt(2) * delta:.3f} ‖R‖.",
    check=worst <= 2 * np.sqrt(2) * delta,
)

# %%
bmmc.verdict(
    "Reference in Lemma 3",
    "It cites Assumption 1, and means Assumption 2, which defines δ. One does not "
    "imply the other: the plain sum of squares meets only the first.",
    check=bool(bmmc.losses.check(problem)) and deltas[0] > 1 - 1e-6,
    shows="misprint",
)

# %% [markdown]
# The proof of Lemma 2 goes on to compare $\|R\|_F^2$ with $\|(\Delta\Delta^\top)_\Omega\|_F^2$, for $\Delta = x - \bar z$ and $x \ge 0$. Entries between $S$ and $T$ occur in both triangles, so the difference is
#
# $$\sum_{i \in S}\left[4x_i(x_i - 1)^2 + 2\,\|x_T\|^2(2x_i - 1)\right],$$
#
# where the paper has 1 in place of the 2. Carried through, the bound on $\|R\|_F$ becomes $2\sqrt2(n+1)\delta(1+\delta)/(2 - 4\delta)$, and it has to be at most $1/2$.

# %%
x = rng.random(n)
shift = x - instance.factor[:, 0]
difference = problem.value(x) - np.sum((problem.mask * np.outer(shift, shift)) ** 2)
formula = np.sum(
    4 * x[::2] * (x[::2] - 1) ** 2 + 2 * np.sum(x[1::2] ** 2) * (2 * x[::2] - 1)
)


def bound(n, delta):
    return 2 * np.sqrt(2) * (n + 1) * delta * (1 + delta) / (2 - 4 * delta)


sizes = np.arange(3, 1000)
bmmc.verdict(
    "Identity before (15)",
    "It lacks a factor 2. The bound ½ then follows from δ ≤ 1/(5n), which is still "
    "O(1/n); the printed δ ≤ 1/(2n) is too weak.",
    check=np.isclose(difference, formula)
    and bound(sizes, 1 / (5 * sizes)).max() <= 0.5 < bound(3, 1 / 6),
    shows="slip",
)

# %% [markdown]
# ## Try this
#
# - Replace the coupled loss by `bmmc.losses.PseudoHuber()`. It is a sum of even functions of the entries, so expect four equal basins.
