import matplotlib
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest

import bmmc

matplotlib.use("agg")


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def test_a_sweep_is_drawn_with_its_prediction(ax):
    result = bmmc.sweep(bmmc.star(n=6, rank=2), [0.1, 0.2], starts=20)
    assert bmmc.plot.sweep(result, ax=ax) is ax
    assert [list(line.get_ydata()) for line in ax.lines] == [list(result.rates), [0.25, 0.25]]


def test_a_landscape_marks_the_wells(ax):
    instance = bmmc.Instance([1, 0.3, 1], bmmc.example1(n=3).mask, independent_set=[0, 2])
    wells = {
        line.get_label(): line.get_xydata() for line in bmmc.plot.landscape(instance, ax=ax).lines
    }
    np.testing.assert_allclose(wells["spurious"], [[1, -1], [-1, 1]])
    with pytest.raises(bmmc.InputError, match="two vertices"):
        bmmc.plot.landscape(bmmc.example1(n=5))


def test_labels_stay_text(ax):
    graph = nx.path_graph([r"$\nonsense$", "b", "c"])
    bmmc.plot.graph(bmmc.from_graph(graph), ax=ax).figure.canvas.draw()
    assert ax.texts[0].get_text() == r"$\nonsense$"
    assert "<b>" not in bmmc.plot.slider(lambda value: None, [1], label="<b>")
