"""The paper's constructions: a ground truth, and the problem that hides it."""
