"""Problems and instances are frozen, and each with_* copy changes one fact."""

import pickle

import networkx as nx
import numpy as np
import pytest
from cases import Cosh, Ridge

import bmmc

LOSS, PENALTY = Cosh(), Ridge()
INSTANCE = bmmc.from_graph(nx.path_graph("abc"), rank=2).with_loss(LOSS, penalty=PENALTY)


def terms(problem):
    return problem.rank, problem.loss, problem.penalty


@pytest.mark.parametrize("name", ["n", "rank", "values", "entries", "loss", "penalty"])
def test_a_problem_is_frozen(name):
    with pytest.raises(AttributeError, match="with_loss"):
        setattr(pickle.loads(pickle.dumps(INSTANCE.problem)), name, None)


@pytest.mark.parametrize("name", ["n", "factor", "problem", "gamma", "labels", "independent_set"])
def test_an_instance_is_frozen(name):
    with pytest.raises(AttributeError):
        setattr(INSTANCE, name, None)


def test_a_problem_lends_its_terms_unless_told_otherwise():
    problem = INSTANCE.problem
    assert terms(bmmc.Problem(problem)) == (2, LOSS, PENALTY)
    assert terms(bmmc.Problem(problem, rank=1, loss=None)) == (1, None, PENALTY)
    assert terms(problem.with_rank(3)) == (3, LOSS, PENALTY)
    assert terms(problem.with_loss(None, penalty=None)) == (2, None, None)


def test_noise_is_symmetric_has_its_scale_and_replaces_the_old():
    exact = bmmc.example2(n=60)
    noisy = exact.with_noise(5).with_noise(0.1, rng=1)
    noise = noisy.problem.observed - exact.problem.observed
    np.testing.assert_array_equal(noise, noise.T)
    assert np.nanstd(noise) == pytest.approx(0.1, rel=0.1)
    np.testing.assert_array_equal(noisy.with_noise(0).problem.values, exact.problem.values)


def test_another_mask_keeps_the_rest():
    noisy = INSTANCE.with_rank(3).with_noise(0.1)
    full = noisy.with_mask(np.ones((6, 6)))
    expected = np.where(noisy.mask, noisy.problem.observed, noisy.factor @ noisy.factor.T)
    np.testing.assert_allclose(full.problem.observed, expected, atol=1e-15)
    assert (terms(full.problem), full.rank, full.labels) == ((3, LOSS, PENALTY), 2, tuple("abc"))
    np.testing.assert_array_equal(full.problem.with_mask(noisy.mask).values, noisy.problem.values)
    with pytest.raises(bmmc.InputError, match="not observed"):
        noisy.problem.with_mask(full.mask)
    with pytest.raises(bmmc.InputError, match="6×6"):
        noisy.with_mask(np.eye(5))


@pytest.mark.parametrize("scale", [1e-300, 1e-100, 1e100, 1e149])
def test_the_error_does_not_depend_on_the_scale(scale):
    instance = bmmc.Instance(scale * np.array([1, 1.0]), np.eye(2))
    assert instance.error(scale * np.array([1, -1.0])) == pytest.approx(np.sqrt(2))


def test_a_factor_whose_square_overflows_is_refused():
    with pytest.raises(bmmc.InputError, match="Rescale"):
        bmmc.Instance([1e200], [[1]])


@pytest.mark.parametrize(
    ("truth", "entry", "error"),
    [(1, 1e100, 1e200), (1, 1e200, np.inf), (0, 1e-85, 4e-170), (0, 0, 0)],
)
def test_the_error_holds_at_the_ends_of_the_range_of_floats(truth, entry, error):
    instance = bmmc.Instance(np.full((4, 1), truth), np.ones((4, 4), dtype=bool))
    assert instance.error(np.full((4, 1), entry)) == pytest.approx(error, rel=1e-12, abs=0)
