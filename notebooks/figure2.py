# %% [markdown]
# # Figure 2: how often gradient descent succeeds
#
# Spurious minima matter only if an algorithm finds them. The paper's experiment runs gradient descent from random starts, and
# records how often it recovers $M^*$.
#
# > **Figure 2.** For small $\gamma$ the success rate is less than $2^{-r(|S|-1)}$. For most instances it improves significantly once $\gamma > 0.2$.
#
# The number comes from symmetry. At $\gamma = 0$ the signs of the $r|S|$ rows in $S$ are free, which gives $2^{r(|S|-1)}$ classes, and
# a random start prefers none of them. A small perturbation makes one class right, and hardly moves the basins.
#
# This page computes both panels at the paper's scale each time that the book is built.
#
# ## What the paper fixes, and what we chose
#
# The paper fixes $n = 20$ in rank 1, $m = 10$ blocks in higher rank, 100 equally spaced $\gamma$ in $(0, 0.5)$, 300 starts for each,
# a constant step, and a Gaussian $\varepsilon$ with $\|\varepsilon\|_F = 1$. We worked from its text, which leaves the following open.
#
# | Left open | Our choice |
# |---|---|
# | Edge probability $p$ | 0.3 |
# | Values of $r$ and $\lvert S\rvert$ | Those in the next cell, small enough that 300 starts can resolve the rate |
# | How $S$ gets its size | It is planted in $G(m, p)$, and edges are added until it is maximal and the graph is connected |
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
step = 0.02
progress = False  # show progress bars
seed = 0

# %%
import bmmc
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binomtest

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

# %%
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
# One point of a curve is noisy, so we pool the smallest tenth of the perturbations, and likewise the largest fifth.
# We call a difference real if a binomial test puts its probability below 0.001.


# %%
def summary(result):
    rank, size = result.instance.rank, len(result.instance.independent_set)
    predicted = 2.0 ** (-rank * (size - 1))
    small = result.pooled(high=gammas[(n_gammas - 1) // 10])
    large = result.pooled(low=gammas[4 * n_gammas // 5])
    return {
        "r": rank,
        "|S|": size,
        "predicted": predicted,
        "small γ": small.rate,
        "95% interval": "{:.3f} to {:.3f}".format(*small.interval),
        "agrees": binomtest(small.n_recovered, small.starts, predicted).pvalue
        > 0.001,
        "large γ": large.rate,
        "rises": binomtest(
            large.n_recovered, large.starts, predicted, "greater"
        ).pvalue
        < 0.001,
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
gain = (table["large γ"] / table["predicted"]).median()
bmmc.verdict(
    "Figure 2",
    "At small γ the rate equals 2^(−r(|S|−1)) within sampling error on "
    f"{table.agrees.sum()} of {len(table)} curves; "
    "the text says “less than”. At the largest γ it is higher on "
    f"{table.rises.sum()} curves, by a median factor of {gain:.1f} over all.",
    check=table.agrees.all(),
    shows="corrected",
    evidence="estimated",
)

# %% [markdown]
# ## Try this
#
# - Set `step = 0.5`. Expect the failures to be counted as diverged, not as spurious.
# - Set `set_sizes = [8, 10]` and `starts = 5000`, with `progress = True`. Expect rates near 1/128 and 1/512.
