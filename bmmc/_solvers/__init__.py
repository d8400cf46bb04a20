"""Solvers. Each receives a `Problem`, and so cannot look at the answer."""
