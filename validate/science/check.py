"""What a check is: a measurement, the bounds that it must keep, and its picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from .model import Array, Model

Data = dict[str, Array]


class Skipped(Exception):
    """This machine or tier cannot make the check."""


@dataclass(frozen=True)
class Finding:
    label: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def passed(self) -> bool:
        above = self.least is None or self.value >= self.least
        below = self.most is None or self.value <= self.most
        return bool(math.isfinite(self.value) and above and below)

    def __str__(self) -> str:
        bounds = [
            f"at {end} {bound:g}" for end in ("least", "most") if (bound := getattr(self, end)) is not None
        ]
        return f"{'ok' if self.passed else 'FAILED':8}{self.label}: {self.value:.4g} ({', '.join(bounds)})"


@dataclass(frozen=True)
class Check:
    """`measure` and `judge` are told whether this is the full tier."""

    summary: str
    measure: Callable[[Model, bool], Data]
    judge: Callable[[Data, bool], list[Finding]]
    draw: Callable[[Data, Figure], None] | None = None
    # A timed check has the machine to itself.
    is_timed: bool = False


def orders(resolutions: Array, errors: Array) -> Array:
    """The order of convergence from each resolution to the next."""
    return np.asarray(-np.diff(np.log(errors)) / np.diff(np.log(resolutions)))


def mean_over_globe(field: Array, latitude_weights: Array) -> Array:
    """Over the last two axes, latitude and longitude."""
    return np.asarray(np.average(field.mean(axis=-1), axis=-1, weights=latitude_weights))
