"""Each hypothesis of a family, broken by one entry."""

import numpy as np
from refusals import refusal

from bmmc._proofs.deciding import family

# Rank 2: blocks 0 and 1 are S, block 2 joins them, and row 6 is left over.
MASK = np.pad(np.kron([[1, 0, 1], [0, 1, 1], [1, 1, 0]], np.ones((2, 2))), (0, 1))
MASK[6, :2] = MASK[:2, 6] = 1
TRUTH = [[1.0, 0], [0, 1]] * 3 + [[1.0, 1]]
PAIRS = [(i, j) for i, j in np.argwhere(MASK).tolist()]


def reason(*, flipped=(), truth=TRUTH, chosen=(0, 1)):
    pairs = sorted(set(PAIRS).symmetric_difference(flipped))
    return refusal(family.Family, pairs, truth, list(chosen))


def test_the_count_leaves_out_the_global_class():
    assert family.Family(PAIRS, TRUTH, [0, 1]).count == 3
    assert family.Family(PAIRS, TRUTH, [1]).count == 0


def test_s_is_a_set_of_blocks():
    for chosen in [(), (0, 0), (0, 3), (-1, 0)]:
        assert "not a set" in reason(chosen=chosen)


def test_the_mask_is_symmetric():
    assert not reason(flipped=[(4, 5), (5, 4)])
    assert "not symmetric" in reason(flipped=[(4, 5)])


def test_no_entry_ties_two_signs():
    assert not reason(flipped=[(0, 3), (3, 0)])
    assert "ties" in reason(flipped=[(0, 2), (2, 0)])
    assert "ties" in reason(flipped=[(1, 3), (3, 1)])


def test_loops_and_edges_are_whole_blocks():
    assert "self-loop" in reason(flipped=[(3, 3)])
    assert "disconnected" in reason(flipped=[(3, 5), (5, 3)])


def test_the_last_rows_see_the_whole_first_block():
    for column in (0, 1):
        assert "last n mod r" in reason(flipped=[(6, column), (column, 6)])


def test_every_block_is_nonsingular():
    for k in (0, 2, 4):
        before, after = TRUTH[:k], TRUTH[k + 2 :]
        assert not reason(truth=[*before, [1.0, 1], [1, 1 - 2**-40], *after])
        assert "singular" in reason(truth=[*before, [1.0, 1], [1, 1], *after])
