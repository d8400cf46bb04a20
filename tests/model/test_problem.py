import tracemalloc

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from cases import Cosh, Ridge, differences, each_reference, from_reference, generic, under
from numpy.testing import assert_allclose

import bmmc


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_value_is_equation_2(rank):
    instance, x = generic(rank, rank=rank), generic(9, rank=rank).factor
    z = instance.factor
    assert_allclose(instance.problem.value(x), np.sum((instance.mask * (x @ x.T - z @ z.T)) ** 2))


@pytest.mark.parametrize("terms", [{}, {"loss": Cosh()}, {"penalty": Ridge()}])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_derivatives_match_differences(rank, terms):
    problem, x = under(generic(rank, rank=rank), **terms).problem, generic(9, rank=rank).factor / 2
    assert_allclose(problem.gradient(x).ravel(), differences(problem.value, x)[:, 0], atol=1e-5)
    assert_allclose(problem.hessian(x), differences(problem.gradient, x), atol=1e-5)


@pytest.mark.parametrize("name", ["value", "gradient", "hessian", "min_curvature", "residual"])
def test_a_stack_gives_what_its_members_give(name):
    function = getattr(generic(0).problem, name)
    stack = np.random.default_rng(1).standard_normal((3, 6, 2))
    assert_allclose(function(stack), [function(x) for x in stack], atol=1e-12)


@each_reference
def test_curvature_matches_reference(case):
    for minimum in case["minima"]:
        found = from_reference(case).problem.min_curvature(minimum["X"])
        assert found == pytest.approx(minimum["lambda_min_horizontal"], abs=1e-9)


@pytest.mark.parametrize("columns", [0, 1, 3])
def test_curvature_away_from_critical_points_and_at_singular_factors(columns):
    problem, x = generic(0, rank=3).problem, generic(1, rank=3).factor.copy()
    x[:, columns:] = 0
    units = np.eye(9).reshape(9, 3, 3)
    across = scipy.linalg.null_space((x @ (units - units.mT)).reshape(9, -1))
    expected = np.linalg.eigvalsh(across.T @ problem.hessian(x) @ across)[0]
    assert problem.min_curvature(x) == pytest.approx(expected)


@pytest.mark.parametrize("form", ["coo", "csr", "csc"])
def test_a_stored_zero_is_observed(form):
    table = sp.coo_array(([1.0, 0.0, 0.0], ([0, 0, 1], [0, 1, 0])), shape=(2, 2)).asformat(form)
    np.testing.assert_equal(bmmc.Problem(table).observed, [[1, 0], [0, np.nan]])


def test_a_zero_on_a_stored_diagonal_is_observed():
    table = sp.diags_array([[0.0, 2], [1, 0, 4], [0, 2]], offsets=[-1, 0, 1])
    np.testing.assert_equal(
        bmmc.Problem(table).observed, [[1, 0, np.nan], [0, 0, 2], [np.nan, 2, 4]]
    )


@pytest.mark.parametrize(
    ("observed", "rank", "cause"),
    [
        (np.ones((2, 3)), 1, "square"),
        ([[1, 2], [3, 1]], 1, "not symmetric"),
        ([[1, np.inf], [np.inf, 1]], 1, "infinite"),
        ([[1j]], 1, "complex"),
        ([["a"]], 1, "real numbers"),
        (sp.coo_array(([1, 2], ([0, 0], [0, 0]))), 1, "conflicting duplicates"),
        (np.eye(2), 0, "rank"),
        (np.eye(2), 1.5, "rank"),
        (np.eye(2), 3, "at most n"),
    ],
)
def test_bad_input_names_its_cause(observed, rank, cause):
    with pytest.raises(bmmc.InputError, match=cause):
        bmmc.Problem(observed, rank=rank)


def test_wrong_shape_and_oversized_hessian():
    with pytest.raises(bmmc.InputError, match=r"\(6, 2\)"):
        generic(0).problem.value(np.ones((2, 6)))
    large = bmmc.example1(n=2001)
    with pytest.raises(bmmc.LimitError, match="2,001"):
        large.problem.min_curvature(large.factor)


def test_a_loss_that_sums_over_the_batch_is_refused():
    class Careless(Cosh):
        def value(self, residual, entries):
            return residual.sum()

    with pytest.raises(bmmc.InputError, match="axis=-1"):
        under(generic(0), loss=Careless())


def test_curvature_scales_until_it_overflows():
    problem = bmmc.Problem(np.zeros((4, 4)), rank=2)
    x = np.random.default_rng(0).standard_normal((4, 2))
    assert problem.min_curvature(1e100 * x) == pytest.approx(1e200 * problem.min_curvature(x))
    with pytest.raises(bmmc.InputError, match="Rescale"):
        problem.min_curvature(1e200 * x)


@pytest.mark.parametrize("loss", [bmmc.losses.PseudoHuber(), Cosh()])
def test_a_hessian_needs_no_dense_jacobian(loss):
    instance = bmmc.example2(n=300).with_loss(loss)
    tracemalloc.start()
    hessian = instance.problem.hessian(instance.factor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 300 * len(instance.problem.values) / 2
    plain = instance.with_loss(None).problem.hessian(instance.factor)
    np.testing.assert_allclose(hessian, plain / (2 if isinstance(loss, Cosh) else 1), atol=1e-6)


@pytest.mark.parametrize(("rank", "width"), [(1, 1), (2, 2), (1, 3), (3, 2)])
@pytest.mark.parametrize("unit", [1, 1e-140, 1e140])
def test_the_error_is_the_distance_between_the_products(rank, width, unit):
    draw = np.random.default_rng(0)
    z, x = draw.standard_normal((4, rank)), draw.standard_normal((5, 4, width))
    instance = bmmc.Instance(unit * z, np.eye(4)).with_rank(width)
    expected = np.linalg.norm(x @ x.mT - z @ z.T, axis=(1, 2)) / np.linalg.norm(z @ z.T)
    assert_allclose(instance.error(unit * x), expected, rtol=1e-12)
    if width >= rank:  # nothing cancels near the truth, nor overflows far from it
        turned = z @ np.linalg.qr(draw.standard_normal((width, rank)))[0].T
        assert instance.error(unit * turned * (1 + 1e-12)) == pytest.approx(2e-12, abs=1e-14)
        assert instance.error(unit * turned * 1e100) == pytest.approx(1e200)
