"""Times, and taking them in alternation."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Samples:
    """Microseconds per operation."""

    values: Sequence[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def p99(self) -> float | None:
        """By nearest rank. With under 100 samples that would only be the largest."""
        if len(self.values) < 100:
            return None
        return sorted(self.values)[math.ceil(len(self.values) * 99 / 100) - 1]


# Takes one short turn, and gives the microseconds of each operation in it.
Contender = Callable[[], list[float]]


def take_turns(contenders: Sequence[Callable[[], T]], rounds: int) -> list[list[T]]:
    """Whatever else the machine does then slows all alike. Each round reverses the order."""
    results: list[list[T]] = [[] for _ in contenders]
    order = list(range(len(contenders)))
    for _ in range(rounds):
        for i in order:
            results[i].append(contenders[i]())
        order.reverse()
    return results


def alternate(
    contenders: Sequence[Contender], rounds: int, *, warm_up: bool = True
) -> list[Samples]:
    """The samples of each contender. Warming up takes one more round, which is left out."""
    if warm_up:
        take_turns(contenders, 1)
    return [
        Samples([value for turn in turns for value in turn])
        for turns in take_turns(contenders, rounds)
    ]
