"""Lays one wait out on a time axis. Positions and widths are percentages of the drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from flake8_waitfloor.render.rows import Row
from flake8_waitfloor.render.wording import ms

# A deadline more than this many times as far as everything else would squeeze the rest, so it is pinned to the edge.
_FARTHEST_DEADLINE = 3.0


@dataclass(frozen=True)
class Bar:
    kind: Literal["term", "declared", "margin", "passed"]
    left: float
    width: float
    label: str
    term: int | None = None  # its index in the chain


@dataclass(frozen=True)
class Mark:
    kind: Literal["ceiling", "old", "recorded", "deadline", "beyond"]
    left: float
    label: str
    label_side: Literal["before", "after"]


@dataclass(frozen=True)
class Drawing:
    start: float  # where the wait begins; what lies before it has already passed
    bars: tuple[Bar, ...]
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class _Axis:
    first_ms: float
    last_ms: float

    def width(self, duration_ms: float) -> float:
        return round(100 * duration_ms / ((self.last_ms - self.first_ms) or 1.0), 2)

    def at(self, time_ms: float) -> float:
        return self.width(min(max(time_ms, self.first_ms), self.last_ms) - self.first_ms)


def draw(row: Row) -> Drawing:
    axis = _axis(row)
    return Drawing(axis.at(0), tuple(_bars(row, axis)), tuple(_marks(row, axis)))


def _axis(row: Row) -> _Axis:
    wait = row.wait
    last_ms = max(time or 0.0 for time in (row.need_ms, wait.ceiling_ms, row.old_ceiling_ms, wait.observed_ms))
    if row.limit and (row.limit.left_ms <= _FARTHEST_DEADLINE * last_ms or not last_ms):
        last_ms = max(last_ms, row.limit.left_ms)
    first_ms = sum(term.ms for term in wait.chain if term.ms < 0)
    return _Axis(first_ms, max(last_ms, sum(term.ms for term in wait.chain)))


def _bars(row: Row, axis: _Axis) -> Iterator[Bar]:
    time_ms = axis.first_ms
    for index, term in enumerate(row.wait.chain):
        if term.ms > 0:
            label = f"{ms(term.ms)} {term.what}"
            yield Bar("declared" if term.declared else "term", axis.at(time_ms), axis.width(term.ms), label, index)
            time_ms += term.ms
    if row.margin_ms:
        yield Bar("margin", axis.at(row.wait.floor_ms or 0.0), axis.width(row.margin_ms), f"{ms(row.margin_ms)} margin")
    if axis.first_ms:
        yield Bar("passed", 0.0, axis.at(0), f"{ms(-axis.first_ms)} already passed")


def _marks(row: Row, axis: _Axis) -> Iterator[Mark]:
    """Ceilings are labelled above the bars and the rest below. The two labels of a lane face away from each other."""
    ceiling, old, recorded = row.wait.ceiling_ms, row.old_ceiling_ms, row.wait.observed_ms
    lowered = ceiling is not None and old is not None and ceiling < old
    overran = row.limit is not None and recorded is not None and row.limit.left_ms < recorded
    if old is not None:
        yield Mark("old", axis.at(old), f"was {ms(old)}", "after" if lowered else "before")
    if ceiling is not None:
        name = "sleep" if row.wait.kind == "sleep" else "ceiling"
        yield Mark("ceiling", axis.at(ceiling), f"{name} {ms(ceiling)}", "before" if lowered else "after")
    if recorded is not None:
        yield Mark("recorded", axis.at(recorded), f"recorded {ms(recorded)}", "after" if overran else "before")
    if row.limit:
        left_ms = max(row.limit.left_ms, 0.0)
        kind: Literal["beyond", "deadline"] = "beyond" if left_ms > axis.last_ms else "deadline"
        yield Mark(kind, axis.at(left_ms), f"deadline in {ms(left_ms)}", "before" if overran else "after")
