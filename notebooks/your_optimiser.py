# %% [markdown]
# # Test your own optimiser
#
# The paper's instances make a hard benchmark with a known answer. Any function `method(problem, x0)` that returns an $n \times r$ array can take the test.
# It can call `problem.value`, `problem.gradient` and `problem.hessian`, and read `problem.observed`. It cannot see the truth.
#
# A method that is blind to signs scores about $2^{-r(|S|-1)}$, as [Theorem 4](theorem4.ipynb) found. To do better, it has to use the small entries that tie the signs together.

# %% tags=["parameters"]
rank = 1
gamma = 0.05  # size of the perturbation
starts = 200  # for each method
seed = 0

# %% [markdown]
# ## The whole test
#
# Our example runs descent, then tries flipping the sign of each row, and keeps any flip that leads lower. Replace the function and the graph with your own.

# %%
import networkx as nx
import numpy as np

import bmmc


def mine(problem, x0):
    flips = (
        1 - 2 * np.eye(problem.n + 1, problem.n, k=-1)[:, :, None]
    )  # the first flips nothing
    for _ in range(4):
        ends = bmmc.descend(problem, flips * x0, max_iter=400).points
        x0 = ends[problem.value(ends).argmin()]
    return x0


instance = bmmc.from_graph(nx.cycle_graph(8), rank=rank, gamma=gamma, rng=seed)
methods = {**bmmc.optimisers.BASELINES, "mine": mine}
results = {
    name: bmmc.success_rate(instance, starts=starts, method=m, rng=seed)
    for name, m in methods.items()
}

# %% [markdown]
# ## The results
#
# With one seed, every method gets the same starts.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

bmmc.plot.use_style()
_, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3), width_ratios=[2, 3])
bmmc.plot.graph(instance, ax=left)
bmmc.plot.rates(results, ax=right)
chance = 2.0 ** (-rank * (len(instance.independent_set) - 1))
right.axvline(chance, ls="--", color="0.4", label="$2^{-r(|S|-1)}$")
right.set_xlim(0, 1.03)
right.legend()
bmmc.plot.show(
    "your-optimiser",
    "The graph, and each method's success on it, with 95% intervals.",
)

outcomes = ["recovered", "spurious", "stalled", "diverged"]
pd.DataFrame(
    {o: {name: getattr(r, f"n_{o}") for name, r in results.items()} for o in outcomes}
)

# %% [markdown]
# Read the failures before the rate. *Spurious* runs reached a false minimum. *Stalled* runs ended anywhere else, and may only need more steps. *Diverged* runs need a smaller step.
#
# A fair comparison also counts the work. Our example runs descent $4(n + 1)$ times for each start, and that many independent restarts would do well on so small a graph.
#
# ## Try this
#
# - Use `nx.cycle_graph(30)` and `starts = 50`. Expect the baselines to score nothing. Single flips will often fail too, because a wrong stretch of the cycle has to flip as a whole.
# - Pass `lambda problem, x0: bmmc.complete(problem)` as a method. Expect it to recover every time.
