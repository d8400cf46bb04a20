# %% [markdown]
# # Theorem 1 on a real network
#
# The paper's examples are a path, a star and random graphs. But [Theorem 1](theorem1.ipynb) applies to any connected graph. So if entries are observed along the links of a real network, some truths make that mask hard.
#
# `from_graph` takes a networkx graph, keeps its labels, chooses a maximal independent set and adds the self-loops that the theorem needs. We use Zachary's karate club, as networkx ships it.

# %% tags=["parameters"]
network = "karate_club_graph"  # the name of a networkx function that returns a graph
rank = 1
gamma = 0.3  # size of the perturbation
starts = 5000  # random starts of gradient descent
seed = 0

# %%
import matplotlib.pyplot as plt
import networkx as nx

import bmmc

bmmc.plot.use_style()
instance = bmmc.from_graph(getattr(nx, network)(), rank=rank, gamma=gamma, rng=seed)
instance

# %% tags=["hide-input"]
_, (left, right) = plt.subplots(1, 2, figsize=(7.4, 3.8), width_ratios=[5, 4])
bmmc.plot.graph(instance, ax=left)
bmmc.plot.mask(instance, ax=right)
bmmc.plot.show(
    "network",
    "The network, with its independent set in orange, and the mask that it induces.",
)

# %% [markdown]
# A social network has many people who do not know each other, so $S$ is large. There are too many sign patterns to list in comfort, but [one certificate](families.ipynb) covers them all.

# %%
print(bmmc.certify_family(instance))
print(bmmc.success_rate(instance, starts=starts, step=0.01, rng=seed))
print(
    "The graph algorithm recovers it to 1e-9:",
    instance.error(bmmc.complete(instance.problem)) < 1e-9,
)

# %% [markdown]
# The mask alone is not to blame. We keep it, and put a truth of all ones on it, which is far from ambiguous. In rank 1:

# %%
planted = bmmc.from_graph(getattr(nx, network)(), gamma=gamma, rng=seed)
even = bmmc.Instance([1.0] * planted.n, planted.mask)
for name, case in {"Theorem 1's truth": planted, "all ones": even}.items():
    result = bmmc.success_rate(case, starts=starts // 5, step=0.005, rng=seed)
    low, high = result.interval
    print(
        f"{name}: scale-free metric "
        f"{bmmc.complexity(case, scale_free=True).upper:.4f}, success {low:.3f} to "
        f"{high:.3f}"
    )

# %% [markdown]
# ## Try this
#
# - Set `network = "les_miserables_graph"`. Expect billions of spurious classes, proved just as quickly.
