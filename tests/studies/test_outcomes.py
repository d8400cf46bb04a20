"""End points whose kind is known in closed form."""

import networkx as nx
import numpy as np
import pytest

import bmmc

INSTANCE = bmmc.example1(n=6, gamma=0.05)


def labels(instance, ends, **options):
    return bmmc.score(instance, ends, **options)[["outcome", "detail"]].values.tolist()


def test_each_kind_of_end():
    z = INSTANCE.factor
    flipped = z * np.array([[-1], [1], [1], [1], [1], [1]])
    trap = bmmc.descend(INSTANCE.problem, flipped).points[0]
    assert labels(INSTANCE, [-z, trap, 1.001 * trap, 0 * z, 2 * z, np.nan * z, 1e9 * z]) == [
        ["recovered", ""], ["spurious", ""], ["spurious", ""], ["stalled", "saddle"],
        ["stalled", "still moving"], ["diverged", ""], ["diverged", ""],
    ]  # fmt: skip


def test_an_exact_fit_and_a_flat_valley():
    # Only the diagonal is seen, so any two unit rows fit.
    assert labels(bmmc.Instance([1, 1], np.eye(2)), np.eye(2)) == [["stalled", "exact fit"]]
    # One column cannot fit the identity, and f = 1 on the whole unit circle.
    narrow = bmmc.Instance(np.eye(2), np.ones((2, 2))).with_rank(1)
    assert labels(narrow, [0.6, 0.8]) == [["stalled", "flat valley"]]


def test_ends_of_any_width():
    instance = bmmc.example2(n=50, gamma=0.1)
    wide = np.tile(instance.factor, 50) / np.sqrt(50)
    assert labels(instance, [wide, 2 * wide]) == [
        ["recovered", ""], ["stalled", "too large to examine"],
    ]  # fmt: skip
    assert bmmc.score(instance, 2 * wide)["error"][0] == pytest.approx(3)
    with pytest.raises(bmmc.InputError, match=r"shape \(50, k\)"):
        bmmc.score(instance, np.ones((3, 50)))


@pytest.mark.parametrize(
    ("build", "rank"), [(bmmc.example1, 1), (bmmc.example1, 2), (bmmc.star, 2)]
)
def test_each_kind_of_end_past_the_dense_limit(build, rank):
    instance = build(n=2004 // rank, rank=rank, gamma=0)
    z, row = instance.factor, np.arange(instance.n)[:, None] == 2 * rank
    ends = [-z, np.where(row, -z, z), np.where(row, -1.01 * z, z), np.where(row, 0, z), 2 * z]
    assert labels(instance, ends) == [
        ["recovered", ""], ["spurious", ""], ["spurious", ""], ["stalled", "saddle"],
        ["stalled", "still moving"],
    ]  # fmt: skip


def test_a_large_flat_valley():
    # The narrow fit of the identity, once for each pair of rows.
    pairs = np.kron(np.eye(150), np.ones((2, 2)))
    narrow = bmmc.Instance(np.tile(np.eye(2), (150, 1)), pairs).with_rank(1)
    assert labels(narrow, np.tile([0.6, 0.8], 150)) == [["stalled", "flat valley"]]


def test_large_instances_are_judged_or_said_not_to_be():
    assert bmmc.success_rate(bmmc.example1(n=20_000).with_noise(1e-4), starts=2).n_spurious == 2
    tangle = bmmc.from_graph(nx.random_regular_graph(6, 4000, seed=0))
    assert bmmc.success_rate(tangle, starts=2).n_spurious == 2
    with pytest.warns(UserWarning, match="too large to examine"):
        assert bmmc.success_rate(tangle, starts=2, max_iter=1).n_stalled == 2
    with pytest.raises(bmmc.LimitError, match="1,000,000"):
        bmmc.success_rate(bmmc.example1(n=2000).with_rank(501))


def test_a_measure_of_ones_own_decides():
    def on_the_diagonal(instance, x):
        return np.abs(x**2 - instance.factor**2).max()

    instance, end = bmmc.Instance([1, 1], np.eye(2)), [1, -1]
    assert labels(instance, end) == [["spurious", ""]]
    assert labels(instance, end, error=on_the_diagonal) == [["recovered", ""]]


@pytest.mark.parametrize("instance", [INSTANCE, INSTANCE.with_noise(1e-4), bmmc.star(n=6, rank=2)])
def test_the_outcomes_are_the_counts_of_success_rate(instance):
    def mixed(problem, x0):
        return bmmc.descend(problem, x0, max_iter=20 if x0[0, 0] > 0.1 else 2000)

    runs = bmmc.benchmark({"mixed": mixed}, instance, starts=30).runs
    ends = iter(runs["end"])
    rate = bmmc.success_rate(instance, starts=30, method=lambda problem, x0: next(ends))
    for outcome in ("recovered", "spurious", "stalled", "diverged"):
        assert (runs["outcome"] == outcome).sum() == getattr(rate, f"n_{outcome}")
    assert runs["outcome"].nunique() > 1
