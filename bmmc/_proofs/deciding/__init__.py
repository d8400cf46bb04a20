"""All the code on which a proof rests.

It imports nothing else from bmmc, and trusts nothing that it is handed: a bad proposal can
make a check fail, but never pass. A float stands for the exact number that it stores, and
M* = ZZᵀ is formed from those numbers. `pairs` lists Ω, with both (i, j) and (j, i).
"""


class Unproved(Exception):
    """A check did not pass. That is no evidence for the opposite."""


def require(condition: object, reason: str) -> None:
    """A comparison of Arb's balls is true only if it holds for all their points."""
    if not condition:
        raise Unproved(reason)
