"""An algorithm in one implementation, as the study sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from .records import Case, Sizes, Timing


@dataclass(frozen=True)
class Subject:
    language: str
    implementation: str
    algorithm: str
    sizes: Sizes
    measure: Callable[[Case, int], Timing]  # for that many milliseconds
