# %% [markdown]
# # Theorem 4: gradient methods fail
#
# > **Theorem 4.** In the setting of [Lemma 2](lemma2.ipynb), some problem in $\mathcal L$ has a unique solution $\pm z$, which the gradient flow reaches with probability at most $O(2^{-\lceil n/2\rceil})$.
#
# > **Remark.** The analysis does not cover stochastic gradient descent (SGD), but the authors expect it to fail too.
#
# The instance is Example 2 with a small perturbation. At $\gamma = 0$ there are $2^{\lceil n/2\rceil}$ equal basins. A *Lyapunov function*, one that decreases along the flow, shows that most of each basin survives the perturbation, and only two of them then
# lead to the truth. So the rate should be about $2^{1-\lceil n/2\rceil}$.
#
# The symmetry behind this is not special to the flow. Any method that treats $x_i$ and $-x_i$ alike has equal basins at $\gamma = 0$. We try seven.

# %% tags=["parameters"]
sizes = [4, 6, 8, 10, 12]  # sizes of the matrix
gamma = 0.005  # size of the perturbation
starts = 500  # for each size and method
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binomtest

import bmmc
from bmmc.optimisers import BASELINES

bmmc.plot.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Seven methods
#
# Each run has starts of its own, with $N(0, 0.1^2)$ entries. The flow is integrated by an adaptive Runge–Kutta method. SGD sees a random quarter of the entries at each step.
# SGD and Adam never come to rest with a constant step, so a few Newton steps polish their end points. The [reference](../book/api.md) lists all the settings.

# %%
instances = {n: bmmc.example2(n=n, gamma=gamma, rng=seed) for n in sizes}
predicted = {n: 2.0 ** (1 - (n + 1) // 2) for n in sizes}
results = {
    name: {
        n: bmmc.success_rate(instances[n], starts=starts, method=method, rng=rng)
        for n in sizes
    }
    for name, method in BASELINES.items()
}
table = pd.DataFrame(
    {name: {n: row[n].rate for n in sizes} for name, row in results.items()}
)
table.assign(predicted=predicted).rename_axis("n").T.round(3)

# %% tags=["hide-input"]
_, ax = plt.subplots(figsize=(7, 3.8))
for k, (name, row) in enumerate(results.items()):
    shifted = {n + 0.11 * (k - 3): result for n, result in row.items()}
    bmmc.plot.rates(shifted, ax=ax, label=name, fmt="os^vDPX"[k])
steps = [(n + side, predicted[n]) for n in sizes for side in (-0.6, 0.6, np.nan)]
ax.plot(
    *np.transpose(steps),
    "--",
    color="0.4",
    lw=1,
    zorder=0,
    label=r"$2^{1-\lceil n/2\rceil}$",
)
ax.set(xlabel="size $n$", xticks=sizes)
ax.set_yscale("log", base=2)
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
bmmc.plot.show(
    "theorem4",
    rf"Success on Example 2 at $\gamma = {gamma}$, with 95% intervals. The methods "
    "are shifted sideways so that all can be seen.",
)

# %%
for name, row in results.items():
    spurious, other = (
        sum(r.n_spurious for r in row.values()),
        sum(r.n_stalled + r.n_diverged for r in row.values()),
    )
    print(f"{name:>16}: {spurious} spurious, {other} stalled or diverged")

# %% [markdown]
# ## When the perturbation is not small
#
# The theorem chooses $\gamma$ after $n$. At a fixed $n$, the prediction fails as $\gamma$ grows.

# %%
for size in [0.005, 0.1, 0.3]:
    result = bmmc.success_rate(
        bmmc.example2(n=20, gamma=size, rng=seed), starts=40 * starts, rng=seed
    )
    low, high = 512 * np.array(result.interval)
    print(f"n = 20, γ = {size}: {low:.1f} to {high:.1f} times the predicted rate")

# %% [markdown]
# ## Verdict
#
# A method agrees with the prediction if no binomial test, at any size, gives a probability below 0.001.


# %%
def agrees(name):
    return all(
        binomtest(r.n_recovered, starts, predicted[n]).pvalue > 0.001
        for n, r in results[name].items()
    )


def summary(name):
    low, high = results[name][sizes[-1]].interval
    return f"at n = {sizes[-1]} it is {low:.3f} to {high:.3f} (95%), against {predicted[sizes[-1]]:.3f}"


faults = instances[sizes[0]].violations()
bmmc.verdict(
    "Theorem 4",
    "With squares, the flow's success follows 2^(1−⌈n/2⌉): "
    f"{summary('gradient flow')}. Of the {len(results)} methods, "
    f"{sum(map(agrees, results))} agree with that rate.",
    check=agrees("gradient flow"),
    evidence="estimated",
    outside=faults,
)

# %%
bmmc.verdict(
    "Remark on SGD",
    f"SGD's success follows the same rate: {summary('SGD')}.",
    check=agrees("SGD"),
    evidence="estimated",
    outside=faults,
)

# %% [markdown]
# One step of the proof needs more care. It takes a function $W \ge 0$ that bounds the decrease of the Lyapunov function, and says that $W \ge \epsilon_0 > 0$ on a compact level set.
# That set contains the minimum, where the flow stands still. The bound holds outside a small ball around it, and inside the ball the positive Hessian finishes the argument.

# %%
flat = instances[sizes[0]].at(0)
bmmc.verdict(
    "Proof of Theorem 4",
    "W ≥ ε₀ cannot hold on a whole level set, because the flow is at rest at the "
    "minimum inside it. It holds outside a small ball, which is enough.",
    check=not flat.problem.gradient(flat.factor).any()
    and flat.problem.min_curvature(flat.factor) > 0,
    shows="slip",
)

# %% [markdown]
# ## Try this
#
# - Set `gamma = 0.5`. Expect the larger sizes to rise above the dashed line.
# - [Test an optimiser of your own](your_optimiser.ipynb) against these seven.
