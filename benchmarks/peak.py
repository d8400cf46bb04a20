"""The processor's limit: fused multiply-adds on registers, with no memory traffic."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .harness import timed

WIDTH, CHAINS, ROUNDS = (
    4,
    12,
    20_000_000,
)  # AVX2, with enough independent chains to hide the latency


@intrinsic
def _chains(typer: Any, start: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)
        fused = cgutils.get_or_insert_function(
            build.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{WIDTH}f64"
        )
        half, states = vector([0.5] * WIDTH), []
        for k in range(CHAINS):
            value = build.fadd(arguments[0], ir.DoubleType()(k))
            lanes = build.insert_element(half, value, index(0))
            for lane in range(1, WIDTH):
                lanes = build.insert_element(
                    lanes, build.fmul(value, ir.DoubleType()(lane + 1)), index(lane)
                )
            states.append(cgutils.alloca_once_value(build, lanes))
        with cgutils.for_range(build, cgutils.intp_t(ROUNDS)):
            for state in states:
                build.store(build.call(fused, [build.load(state), half, half]), state)
        total = arguments[0]
        for state in states:
            for lane in range(WIDTH):
                total = build.fadd(total, build.extract_element(build.load(state), index(lane)))
        return total

    return numba.float64(start), generate


@numba.njit(nogil=True)
def _spin(start: float) -> float:
    return _chains(start)  # type: ignore[call-arg, return-value]


def multiply_adds_a_nanosecond() -> float:
    return WIDTH * CHAINS * ROUNDS / timed(lambda: _spin(0.3), 8)[0] / 1e9
