# %% [markdown]
# # Figure 2: how often gradient descent succeeds
#
# Spurious minima matter only if an algorithm finds them. The paper's experiment runs gradient descent from random starts, and
# records how often it recovers $M^*$.
#
# > **Figure 2.** For small $\gamma$ the success rate is less than $2^{-r(|S|-1)}$. For most instances it improves significantly once $\gamma > 0.2$.
#
# In higher rank the instance is that of [Lemma 1](lemma1.ipynb): identity blocks on $S$, with a tree $G_2$ to tie their rotations together.
# The number comes from symmetry. At $\gamma = 0$ the signs of the $r|S|$ rows in $S$ are free, which gives $2^{r(|S|-1)}$ classes, and
# a random start prefers none of them. A small perturbation makes one class right, and hardly moves the basins.
#
# This page computes both panels at the paper's scale each time that the book is built.
#
# ## What the paper fixes, and what we chose
#
# The paper fixes $n = 20$ in rank 1, $m = 10$ blocks in higher rank, 100 equally spaced $\gamma$ in $(0, 0.5)$, 300 starts for each,
# a constant step, and a normalised Gaussian $\varepsilon$. We worked from its text alone, without its picture or legend. The text leaves the following open.
#
# | Left open | Our choice |
# |---|---|
# | Edge probability $p$ | 0.3 |
# | Values of $r$ and $\lvert S\rvert$ | Those in the next cell, small enough that 300 starts can resolve the rate |
# | How $S$ gets its size | It is planted in $G(m, p)$, and edges are added until it is maximal and the graph is connected |
# | The norm of $\varepsilon$ | $\lVert\varepsilon\rVert_F = 1$, the paper's own example |
# | Self-loops outside $S$ | None |
# | The tree $G_2$ | Uniformly random on $S$ |
# | What is redrawn for each $\gamma$ | The starts; the graph and $\varepsilon$ stay fixed along a curve |
# | Starts | Independent $N(0, 0.1^2)$ entries |
# | Step and stopping | 0.02, until $\lVert\nabla f\rVert_F < 10^{-7}$ or 10,000 steps |
# | Success | $\lVert XX^\top - M^*\rVert_F < 0.01\,\lVert M^*\rVert_F$ |
#
# Success is judged by the error and never by $f$, because at small $\gamma$ a spurious minimum fits the data almost perfectly.

# %% tags=["parameters"]
n = 20  # size of the matrix in the top panel
set_sizes = [2, 3, 4, 5, 6]  # sizes of S in the top panel
m = 10  # blocks in the bottom panel
pairs = [[2, 2], [3, 2], [2, 3], [3, 3]]  # rank and size of S in the bottom panel
p = 0.3  # edge probability
n_gammas = 100  # values of the perturbation
starts = 300  # for each value
scale = 0.1  # standard deviation of a start
step = 0.02  # step size of gradient descent
progress = False  # show progress bars
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binomtest

import bmmc

bmmc.plot.use_style()

# %% [markdown]
# ## The experiment

# %%
rng = np.random.default_rng(seed)
gammas = np.linspace(0, 0.5, n_gammas + 2)[1:-1]


def curve(blocks, rank, set_size):
    instance = bmmc.random_instance(
        m=blocks, rank=rank, set_size=set_size, p=p, rng=rng
    )
    return bmmc.sweep(
        instance,
        gammas,
        starts=starts,
        scale=scale,
        step=step,
        progress=progress,
        rng=rng,
    )


top = [curve(n, 1, size) for size in set_sizes]
bottom = [curve(m, rank, size) for rank, size in pairs]

# %% tags=["hide-input"]
_, axes = plt.subplots(2, 1, figsize=(7, 6.2), sharex=True)
for ax, panel, title in zip(
    axes,
    [top, bottom],
    [f"rank 1, $n = {n}$", f"higher rank, $m = {m}$"],
    strict=True,
):
    for result in panel:
        bmmc.plot.sweep(result, ax=ax)
    ax.set(title=title, xlim=(0, 0.5), ylim=(0, None))
    ax.label_outer()
bmmc.plot.show(
    "figure2",
    f"Success of gradient descent, from {starts} starts at each perturbation. "
    "Bands are 95% intervals, and dashed lines are the prediction $2^{-r(|S|-1)}$.",
)

# %% [markdown]
# ## Against the prediction
#
# One point of a curve is noisy, so we pool the smallest tenth of the perturbations, and likewise all those above 0.2.
# We call a difference real if a binomial test puts its probability below 0.001. With so many curves, a 95% interval will sometimes miss by chance.


# %%
def summary(result):
    rank, size = result.instance.rank, len(result.instance.independent_set)
    predicted = 2.0 ** (-rank * (size - 1))
    small = result.pooled(high=gammas[(n_gammas - 1) // 10])
    large = result.pooled(low=0.2)
    return {
        "r": rank,
        "|S|": size,
        "predicted": predicted,
        "small γ": small.rate,
        "95% interval": "{:.3f} to {:.3f}".format(*small.interval),
        "p-value": binomtest(small.n_recovered, small.starts, predicted).pvalue,
        "γ > 0.2": large.rate,
    }


table = pd.DataFrame(map(summary, top + bottom)).set_index(["r", "|S|"])
table.round(3)

# %% [markdown]
# The failures are true spurious minima, not runs that were cut short:

# %%
totals = [result.pooled() for result in top + bottom]
for outcome in ["recovered", "spurious", "stalled", "diverged"]:
    print(
        f"{outcome:>10}: "
        f"{sum(getattr(total, f'n_{outcome}') for total in totals):>7,}"
    )

# %% [markdown]
# ## A control
#
# Keep one truth and observe everything. If our starts, step or test of success were to blame, descent would fail here too.

# %%
instance = top[-1].instance
control = bmmc.Instance(instance.factor, np.ones((n, n)))
bmmc.success_rate(control, starts=starts, scale=scale, step=step, rng=seed)

# %% [markdown]
# ## Verdict

# %%
agrees = table["p-value"] > 0.001
gain = (table["γ > 0.2"] / table["predicted"]).median()
bmmc.verdict(
    "Figure 2",
    "From small starts, the rate at small γ equals 2^(−r(|S|−1)) within sampling "
    f"error on {agrees.sum()} of {len(table)} curves, and above γ = 0.2 the median "
    f"curve is at {gain:.2f} times that. A strong rise appears with other choices of "
    "the open settings, and a lower rate when large starts stall.",
    check=agrees.all(),
    evidence="estimated",
)

# %% [markdown]
# With the settings of our table, the rise that the paper describes is slight. We do not count that against the paper, because
# [the next chapter](sensitivity.ipynb) finds other reasonable settings that give a strong rise, and some that give "less than".

# %% [markdown]
# ## Try this
#
# - Set `step = 0.5`. Expect the failures to be counted as diverged, not as spurious.
# - Set `set_sizes = [8, 10]`, `n_gammas = 10` and `starts = 5000`, with `progress = True`. At small $\gamma$, expect rates near 1/128 and 1/512.
