# %% [markdown]
# # What to use instead
#
# If gradient descent from a random start cannot be trusted, what can? We set five methods side by side on the paper's instances. None of them wins everywhere. The comparison is in rank 1.
#
# - **The graph algorithm** of [Proposition 1](proposition1.ipynb).
# - **A random start**, followed by gradient descent.
# - **A spectral start**: descent from the top eigenvectors of the data, with zeros where nothing is observed.
# - **A raised rank**: descent from a random start with two more columns than the truth has, and then from its leading column.
# - **The semidefinite relaxation**: the PSD matrix of least trace that matches the data. It is convex, and has $n^2$ unknowns.
#
# This chapter needs cvxpy, which the `book` extra installs.

# %% tags=["parameters"]
n = 10  # size of the matrix
gammas = [0.003, 0.03, 0.3, 1.0]  # sizes of the perturbation
noises = [0.0, 1e-4, 1e-2]  # standard deviations of the noise on an entry
draws = 4  # perturbations behind each cell
starts = 10  # random starts for each
seed = 0

# %%
import warnings

import cvxpy as cp
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd

import bmmc

bmmc.plot.use_style()
rng = np.random.default_rng(seed)
warnings.filterwarnings(
    "ignore", "Solution may be inaccurate"
)  # we measure the error ourselves

# %% [markdown]
# ## The methods
#
# Each returns one or more factors. With noise, the relaxation is told how large it is, and matches the data to within that.


# %%
def graph_algorithm(problem, slack):
    try:
        return [bmmc.complete(problem, tol=None)]
    except bmmc.BmmcError:
        return [np.zeros((problem.n, 1))]


def random_start(problem, slack, rank=1):
    x0 = 0.1 * rng.standard_normal((starts, problem.n, rank))
    return bmmc.descend(
        bmmc.Problem(problem, rank=rank), x0, step=0.01, max_iter=20_000
    ).points


def spectral_start(problem, slack):
    values, vectors = np.linalg.eigh(np.nan_to_num(problem.observed))
    top = slice(-problem.rank, None)
    return bmmc.descend(
        problem, np.sqrt(values[top]) * vectors[:, top], step=0.01
    ).points


def raised_rank(problem, slack):
    left, lengths, _ = np.linalg.svd(
        random_start(problem, slack, rank=3), full_matrices=False
    )
    return bmmc.descend(
        problem, left[..., :1] * lengths[:, None, :1], step=0.01
    ).points


def relaxation(problem, slack):
    M = cp.Variable((problem.n, problem.n), PSD=True)
    misfit = M[problem.entries] - problem.values
    cp.Problem(
        cp.Minimize(cp.trace(M)), [cp.norm(misfit) <= slack if slack else misfit == 0]
    ).solve(cp.CLARABEL)
    values, vectors = np.linalg.eigh(M.value)
    return [vectors * np.sqrt(values.clip(0))]


methods = {
    "graph algorithm": graph_algorithm,
    "random start": random_start,
    "spectral start": spectral_start,
    "raised rank": raised_rank,
    "relaxation": relaxation,
}

# %% [markdown]
# A run succeeds if $XX^\top$ is within 10% of $M^*$. That is loose enough for the noise, and far below the error of a wrong sign.


# %%
def compare(instance, noise):
    upper = np.triu(noise * rng.standard_normal((instance.n, instance.n)))
    problem = bmmc.Problem(instance.problem.observed + upper + np.triu(upper, 1).T)
    slack = 1.001 * np.linalg.norm(problem.values - instance.problem.values)
    truth = instance.factor @ instance.factor.T
    return {
        name: np.mean(
            [
                np.linalg.norm(x @ x.T - truth) < 0.1 * np.linalg.norm(truth)
                for x in method(problem, slack)
            ]
        )
        for name, method in methods.items()
    }


def looped_star(n, gamma, rng):
    graph = nx.star_graph(n - 1)
    graph.add_edge(0, 0)
    return bmmc.from_graph(graph, gamma=gamma, rng=rng)


builders = {
    "Example 1": bmmc.example1,
    "Example 2": bmmc.example2,
    "star": bmmc.star,
    "Corollary 4": looped_star,
}
runs = [
    {
        "instance": name,
        "noise": noise,
        "γ": gamma,
        **compare(build(n=n, gamma=gamma, rng=seed + k), noise),
    }
    for name, build in builders.items()
    for noise in noises
    for gamma in gammas
    for k in range(draws)
]
success = pd.DataFrame(runs).groupby(["noise", "instance", "γ"], sort=False).mean()

# %% tags=["hide-input"]
_, axes = plt.subplots(
    len(noises), len(builders), figsize=(7.6, 0.6 + 1.65 * len(noises)), squeeze=False
)
for row, noise in zip(axes, noises, strict=True):
    for ax, name in zip(row, builders, strict=True):
        shares = success.loc[noise].loc[name].T.to_numpy()
        ax.imshow(shares, vmin=0, vmax=1, aspect="auto")
        for (i, j), share in np.ndenumerate(shares):
            ax.text(
                j,
                i,
                f"{100 * share:.0f}",
                ha="center",
                va="center",
                size=8.5,
                color="k" if share > 0.55 else "w",
            )
        ax.set_xticks(range(len(gammas)), [f"{g:g}" for g in gammas], size=8.5)
        ax.set_yticks(range(len(methods)), methods, size=9)
        ax.set(
            xlabel=r"$\gamma$",
            ylabel=f"noise {noise:g}",
            title=name if noise == noises[0] else "",
        )
        ax.label_outer(remove_inner_ticks=True)
bmmc.plot.show(
    "alternatives",
    f"Percentage of runs that succeed. Each cell rests on {draws} perturbations, so "
    "read the pattern and not the digits. "
    "Guessing the signs would score $2^{1-|S|}$.",
)

# %%
overall = success.groupby(["noise", "γ"]).mean()
(100 * overall).round().astype(int)

# %% [markdown]
# ## Where each one fails
#
# **A random start** fails wherever $\gamma$ is small. **A raised rank** gives the signs room to turn, but the force that turns them is of order
# $\gamma^2$. It helps once $\gamma$ is moderate, and most on the dense mask of Example 2.
# These runs get 20,000 steps. On Example 2 they are only slow, and a longer or second-order search would do better. On the star they come to rest at another exact fit, of higher rank.
#
# **A spectral start** does strikingly well here, and in rank 1 there is a reason. With $D$ the signs of $z$, the matrix $DM^*_\Omega D$ is non-negative and its graph is connected.
# By the Perron–Frobenius theorem its top eigenvector is positive, so that of $M^*_\Omega$ has exactly the signs of $z$. But its entries decay along a band, and fall below rounding error
# on a long one. In higher rank there is no such theorem.

# %%
harder = {
    "Example 1, n = 200": [
        bmmc.example1(n=200, gamma=0.03, rng=seed + k) for k in range(10)
    ],
    "Example 1, rank 2": [
        bmmc.example1(n=20, rank=2, gamma=0.03, rng=seed + k) for k in range(10)
    ],
}
for name, cases in harder.items():
    spectral = np.mean(
        [case.error(spectral_start(case.problem, 0)[0]) < 0.1 for case in cases]
    )
    exact = all(case.error(bmmc.complete(case.problem)) < 1e-9 for case in cases)
    print(
        f"{name}: the spectral start solves {spectral:.0%}; the graph algorithm "
        f"solves all: {exact}"
    )

# %% [markdown]
# **The graph algorithm** is exact without noise, at every $\gamma$. But it divides by entries of size $\gamma$, and takes its scale from one of them, so even smaller noise can ruin it.
# It also uses only one tree, and passes its errors along. A few steps of descent from its answer use all the data:

# %%
instance = bmmc.example2(n=n, gamma=0.3, rng=seed)
upper = np.triu(1e-3 * rng.standard_normal((n, n)))
noisy = bmmc.Problem(instance.problem.observed + upper + np.triu(upper, 1).T)
rough = bmmc.complete(noisy, tol=None)
polished = bmmc.descend(noisy, rough).points[0]
print(
    f"Error of the graph algorithm: {instance.error(rough):.4f}; after descent: "
    f"{instance.error(polished):.4f}"
)

# %% [markdown]
# **The relaxation** has failures of its own. At a tiny $\gamma$ the entries that tie the signs enter at order $\gamma^2$, below the solver's tolerance, and it returns a wrong matrix. With noise, it uses its slack to shrink those entries. And
# without a diagonal, the least trace need not be the truth at all. Here is a 5-cycle that is in $\mathcal L$, with exact data:

# %%
cycle = bmmc.Instance([1, 2, 1, 2, 1], bmmc.measurement_set(nx.cycle_graph(5)))
(x,) = relaxation(cycle.problem, 0)
print(
    f"Trace of the truth: {np.sum(cycle.factor**2):.2f}; of the relaxation's answer: "
    f"{np.sum(x**2):.2f}"
)
pd.DataFrame({"success": compare(cycle, 0)}).T

# %% [markdown]
# ## Advice
#
# | Your situation | Use | Watch for |
# |---|---|---|
# | You do not know | [`diagnose`](your_matrix.ipynb) first | An ambiguous matrix, which no method can complete |
# | Exact data on a connected mask | `complete`, or `diagnose` if the rows are not in blocks | Nearly singular blocks |
# | Noise well below the small entries that tie the signs | Descent from `complete` with `tol=None`, or in rank 1 from a spectral start | Long bands, along which errors add up |
# | Noise as large as those entries | More observations | Any method that returns an answer anyway |
# | Small $n$, with the diagonal observed | The relaxation | A solution of higher rank, and the solver's tolerance |
# | Many entries at random, and a spread-out truth | Descent; this is the usual theory's case, not tested here | Runs from other starts that disagree |
#
# ## Try this
#
# - Set `n = 20`. Expect the random start to get worse, and the graph algorithm to stay exact without noise.
