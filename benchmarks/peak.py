"""The processor's limit: fused multiply-adds on registers, with no memory traffic."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .harness import timed

WIDTH, ROUNDS = 48, 20_000_000  # enough independent lanes to hide the latency


@intrinsic
def _chains(typer: Any, start: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)
        fused = cgutils.get_or_insert_function(
            build.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{WIDTH}f64"
        )
        lanes = vector([0.0] * WIDTH)
        for k in range(WIDTH):
            value = build.fadd(arguments[0], ir.DoubleType()(k))
            lanes = build.insert_element(lanes, value, index(k))
        state, half = cgutils.alloca_once_value(build, lanes), vector([0.5] * WIDTH)
        with cgutils.for_range(build, cgutils.intp_t(ROUNDS)):
            build.store(build.call(fused, [build.load(state), half, half]), state)
        total = arguments[0]
        for k in range(WIDTH):
            total = build.fadd(total, build.extract_element(build.load(state), index(k)))
        return total

    return numba.float64(start), generate


@numba.njit(nogil=True)
def _spin(start: float) -> float:
    return _chains(start)  # type: ignore[call-arg, return-value]


def multiply_adds_a_nanosecond() -> float:
    return WIDTH * ROUNDS / timed(lambda: _spin(0.3), 8)[0] / 1e9
