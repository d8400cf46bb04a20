# %% [markdown]
# # Background and notation
#
# This page assumes linear algebra and a little calculus. It explains the method that the paper studies, the usual reason to trust it,
# and why that reason does not apply to matrix completion.
#
# ## Low rank, and the Burer–Monteiro method
#
# A positive semidefinite (PSD) matrix of size $n$ and rank $r$ can be written $M^* = ZZ^\top$, where $Z$ is $n \times r$. It has $n^2$ entries but
# only about $nr$ degrees of freedom, so a few measurements may determine it. In *matrix completion* the measurements are some of its entries.
#
# Searching over matrices of rank $r$ is awkward, because they do not form a convex set. The Burer–Monteiro method searches over factors
# instead. Every $XX^\top$ is PSD and has rank at most $r$, so the constraints vanish, and we can run gradient descent on
#
# $$f(X) = \sum_{(i,j) \in \Omega} \left((XX^\top)_{ij} - M^*_{ij}\right)^2.$$
#
# The price is that $f$ is not convex. Descent stops wherever the gradient is zero. From a random start it avoids saddles that have a downhill
# direction, but it cannot leave a local minimum. A local minimum that is not global is called *spurious*.
#
# ## The restricted isometry property
#
# Measurements $\mathcal A$ have the *restricted isometry property* (RIP) with constant $\delta < 1$ if they nearly preserve the size of every matrix $N$ of low rank:
#
# $$(1 - \delta)\|N\|_F^2 \le \|\mathcal A(N)\|^2 \le (1 + \delta)\|N\|_F^2.$$
#
# Then a small misfit means a small error, and the landscape resembles the one with all entries observed. The paper reviews results
# which show that with a small $\delta$ there are no spurious minima. Enough random linear measurements have this property.
#
# Entries do not. If $(i, j)$ is unobserved, the matrix $e_i e_j^\top + e_j e_i^\top$ has rank at most 2 and is invisible. Let us compare the two kinds of measurement.

# %% tags=["parameters"]
n = 30  # size of the matrix
fraction = 0.5  # share of the entries that are observed
samples = 1000  # test matrices of each kind
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np

import bmmc

bmmc.plot.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# We test with matrices $uv^\top + vu^\top$ of two kinds. In *spread* ones, $u$ and $v$ are Gaussian. In *spiky* ones a few coordinates dominate.


# %%
def test_matrices(power):
    u, v = rng.standard_normal((2, samples, n)) ** power
    N = u[:, :, None] * v[:, None, :] + v[:, :, None] * u[:, None, :]
    return (N / np.linalg.norm(N, axis=(1, 2), keepdims=True)).reshape(samples, -1)


upper = np.triu(rng.random((n, n)) < fraction)
mask = upper | upper.T
gaussian = rng.standard_normal((n * n, upper.sum())) / np.sqrt(upper.sum())

ratios = {}
for kind, N in {"spread": test_matrices(1), "spiky": test_matrices(7)}.items():
    ratios["Gaussian measurements", kind] = ((N @ gaussian) ** 2).sum(axis=1)
    ratios["entries", kind] = N**2 @ mask.ravel() / mask.mean()
for (measured, kind), ratio in ratios.items():
    print(f"{measured:>21}, {kind:<6}: from {ratio.min():.2f} to {ratio.max():.2f}")

# %% tags=["hide-input"]
_, axes = plt.subplots(1, 2, figsize=(7, 2.8), sharey=True)
bins = np.linspace(0, max(ratio.max() for ratio in ratios.values()), 45)
for ax, measured in zip(axes, ["Gaussian measurements", "entries"], strict=True):
    for kind in ["spread", "spiky"]:
        ax.hist(ratios[measured, kind], bins, alpha=0.6, label=kind)
    ax.axvline(1, ls="--", color="0.3", lw=1, label="isometry")
    ax.set(title=measured, xlabel=r"$\|\mathcal{A}(N)\|^2 / \|N\|_F^2$")
axes[0].set_ylabel("test matrices")
axes[0].legend()
bmmc.plot.show(
    "rip",
    "The same number of measurements, of two kinds. Entries preserve the size of "
    "spread matrices, but can miss a spiky one entirely.",
)

# %% [markdown]
# ## The paper's question
#
# The usual theory of completion avoids spiky matrices by assuming that $M^*$ is *incoherent*, or spread out, and that the entries are sampled at random.
# The paper asks about a fixed mask instead. Suppose that the answer is unique, and that some fast algorithm finds it. Must the Burer–Monteiro method find it too?
#
# The answer is no. The book follows the argument: the problems are [easy](proposition1.ipynb), they have [exponentially many spurious minima](theorem1.ipynb),
# and gradient methods [end in them](theorem4.ipynb).
#
# ## Notation
#
# Indices start at 0, as in Python. The paper's start at 1.
#
# | Symbol | Meaning | In code |
# |---|---|---|
# | $n$, $r$, $m$ | Size, rank, and the number $\lfloor n/r \rfloor$ of block rows | `n`, `rank`, `m` |
# | $M^* = ZZ^\top$ | The ground truth. The paper writes $X^*$ for $Z$. In rank 1 we write $z$. | `instance.factor` |
# | $\Omega$, $A_\Omega$ | The observed set, and $A$ with all other entries set to zero | `instance.mask` |
# | $X$, $R$ | A candidate factor, and its residual $(XX^\top - M^*)_\Omega$ | `x`, `problem.residual(x)` |
# | $f$, $g$ | The objective, and the loss in $f(X) = g(R)$ | `problem.value(x)`, `loss` |
# | $G_1$, $G_2$ | The graphs of blocks observed in full, and without their diagonal | `graph`, `off_diagonal` |
# | $S$, $T$ | A maximal independent set of $G_1$, and the other vertices | `instance.independent_set` |
# | $\bar Z$ | The unperturbed truth: identity blocks on $S$, zero on $T$ | `instance.at(0).factor` |
# | $\gamma$, $\varepsilon$ | The perturbation in $Z = \bar Z + \gamma\varepsilon$, with $\lVert\varepsilon\rVert_F = 1$ | `gamma` |
# | $\mathcal L$ | The easy problems of [Definition 2](measurement_sets.ipynb) | `instance.membership()` |
# | class of minima | All factors with the same $XX^\top$; in rank 1, a pair $\pm x$ | an item of `.minima` |
#
# Three words describe evidence, and we keep them apart. *Checked* means computed in floating point. *Estimated* means sampled, with an interval.
# *Proved* means decided by arithmetic that accounts for every rounding error.
#
# ## Try this
#
# - Set `fraction = 0.95`. Expect the spiky ratios still to reach almost zero: one missing entry is enough to break the RIP.
