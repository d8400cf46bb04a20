"""How first-order methods move one coordinate. Each formula runs on arrays and in the kernel.

`memory` holds what a method remembers of a coordinate, and `clock` what it remembers of the
whole run. Both start at zero.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True)
class Rule:
    """Gradient descent, and the base of the others."""

    memories: ClassVar[int] = 0
    clocks: ClassVar[int] = 0

    def tick(self, clock: list[Any]) -> list[Any]:
        return clock

    def move(self, x: Any, gradient: Any, step: Any, memory: list[Any], clock: list[Any]) -> Any:
        """Return the next x, and update `memory`."""
        return x - step * gradient


@dataclass(frozen=True)
class Slope(Rule):
    """Replaces x by its gradient, for an integrator that takes its own steps."""

    def move(self, x: Any, gradient: Any, step: Any, memory: list[Any], clock: list[Any]) -> Any:
        return gradient


@dataclass(frozen=True)
class Momentum(Rule):
    """The heavy ball. With `look_ahead`, x is the point at which Nesterov takes his gradient."""

    decay: Any = field(compare=False)  # the kernel reads it as it runs, so one form serves all
    look_ahead: bool = False
    memories = 1

    def move(self, x: Any, gradient: Any, step: Any, memory: list[Any], clock: list[Any]) -> Any:
        memory[0] = velocity = self.decay * memory[0] - step * gradient
        return x - step * gradient + self.decay * velocity if self.look_ahead else x + velocity


@dataclass(frozen=True)
class Adam(Rule):
    """The two clocks are 1 − 0.9ᵏ and 1 − 0.999ᵏ, which undo the bias of the averages."""

    memories = clocks = 2

    def tick(self, clock: list[Any]) -> list[Any]:
        return [0.9 * clock[0] + 0.1, 0.999 * clock[1] + 0.001]

    def move(self, x: Any, gradient: Any, step: Any, memory: list[Any], clock: list[Any]) -> Any:
        memory[0] = mean = 0.9 * memory[0] + 0.1 * gradient
        memory[1] = square = 0.999 * memory[1] + 0.001 * gradient * gradient
        unbiased = np.sqrt(clock[1])
        return x - step * unbiased / clock[0] * mean / (np.sqrt(square) + 1e-8 * unbiased)
