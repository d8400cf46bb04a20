"""Alter every part of the sample proofs at random. What the checker still accepts must be true."""

import json
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from cases import ROOT
from flint import ctx
from scipy.optimize import minimize

from bmmc import checker
from bmmc._proofs.deciding import Unproved, boxes, family

PARTS = ["factor", "observed", "witness", "claim"]


def floats(texts):
    return np.vectorize(lambda text: float(Fraction(text)), otypes=[float])(texts)


def places(value):
    """Yield a container and a key for each number inside value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        if isinstance(value[key], list | dict):
            yield from places(value[key])
        elif key != "kind":
            yield value, key


def alter(proof, part, rng):
    if part == "observed":
        pair = sorted(rng.integers(len(proof["factor"]), size=2).tolist())
        (proof[part].remove if pair in proof[part] else proof[part].append)(pair)
        return
    value = proof[part]
    if isinstance(value, dict):  # each key has the same chance, however many numbers it holds
        key = rng.choice([key for key in value if key != "kind" and value[key] != []])
        options = list(places(value[key])) if isinstance(value[key], list) else [(value, key)]
    else:
        options = list(places(value))
    holder, key = options[rng.integers(len(options))]
    if isinstance(holder[key], int):
        holder[key] += int(rng.choice([-1, 1]))
    else:
        old, noise = float(Fraction(holder[key])), rng.normal() * 10 ** rng.uniform(-3, 0.5)
        new = rng.choice([0, -old, old + noise, old + noise, old * (1 + noise), old * 1e6])
        holder[key] = "{}/{}".format(*float(new).as_integer_ratio())


def is_true(proof):
    """Look for the claimed minima with SciPy's BFGS, using neither the witness nor bmmc."""
    z, claim = floats(proof["factor"]), proof["claim"]
    mask = np.zeros((len(z), len(z)), bool)
    mask[tuple(np.transpose(proof["observed"]))] = True
    mask |= mask.T

    def objective(flat):
        x = flat.reshape(z.shape)
        residual = mask * (x @ x.T - z @ z.T)
        return (residual**2).sum(), 4 * (residual @ x).ravel()

    def descend(start):
        jolt = 1e-4 * np.random.default_rng(0).standard_normal(z.size)  # off any saddle
        end = minimize(objective, start.ravel() + jolt, jac=True, tol=1e-11)
        return end.x.reshape(z.shape) @ end.x.reshape(z.shape).T, end.fun > 1e-16

    if "centre" in claim:
        y, radius = floats(claim["centre"]), floats(claim["radius"])
        gram, spurious = descend(y)
        reach = 2 * np.linalg.norm(y) * radius + radius**2 + 1e-6
        return np.linalg.norm(gram - y @ y.T) < reach and spurious >= claim["spurious_classes"]
    found = []
    for signs in product([1, -1], repeat=len(z) - 1):
        if len(found) >= claim["spurious_classes"]:
            break
        gram, spurious = descend(np.array([*signs, 1])[:, None] * z)
        if spurious and all(np.abs(gram - other).max() > 1e-3 for other in found):
            found.append(gram)
    return len(found) >= claim["spurious_classes"]


def accepts(proof, folder):
    (folder / "proof.json").write_text(json.dumps(proof))
    try:
        return bool(checker.check(folder / "proof.json"))
    except ValueError:  # any other error fails the test
        return False


def sample(kind):
    return json.loads((ROOT / f"book/proofs/{kind}.json").read_bytes())


@pytest.mark.parametrize("kind", ["ball", "boxes", "tubes", "barrier"])
def test_no_false_claim_is_accepted(kind, tmp_path):
    rng, answers, caught = np.random.default_rng(0), Counter(), 0
    for trial in range(160):
        proof, part = sample(kind), PARTS[trial % 4]
        for one in [part, *rng.choice(PARTS, rng.integers(2))]:
            alter(proof, one, rng)
        accepted = accepts(proof, tmp_path)
        answers[part, accepted] += 1
        if accepted:
            assert is_true(proof), proof
        elif not caught:
            caught = not is_true(proof)
    assert caught, "the oracle must be able to say no"
    assert all(answers[part, False] for part in PARTS)
    assert sum(answers[part, True] for part in PARTS) >= 5


def test_the_checker_and_the_prover_agree_on_moved_faces(tmp_path):
    rng, answers = np.random.default_rng(0), Counter()
    for _ in range(200):
        proof = sample("boxes")
        witness, chosen = proof["witness"], proof["witness"]["independent_set"]
        faces = [(holder, key) for holder, key in places(witness) if isinstance(holder[key], str)]
        holder, key = faces[rng.integers(len(faces))]
        moved = float(floats(holder[key])) + rng.normal() * 10 ** rng.uniform(-5, -1)
        holder[key] = "{}/{}".format(*moved.as_integer_ratio())
        positions = {(v, "high"): c for v, c in enumerate(floats(witness["high"]))}
        positions |= {(i, "low"): -c for i, c in zip(chosen, floats(witness["low"]), strict=True)}
        positions |= {(j, k): float(floats(c)) for j, k, c in witness["cuts"]}
        pairs = list({pair for i, j in proof["observed"] for pair in [(i, j), (j, i)]})
        try:
            with ctx.workprec(128):
                case = family.Family(pairs, floats(proof["factor"]).tolist(), chosen)
                boxes.boxes(case, positions, signed=True)
            proved = True
        except Unproved:
            proved = False
        assert accepts(proof, tmp_path) == proved
        answers[proved] += 1
    assert min(answers[True], answers[False]) > 20
