"""A finding about a patch, and the verdict that it carries."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["NO_DIFF", "SHIP", "REVIEW", "KILL"]


@dataclass(frozen=True, order=True)
class GateFinding:
    path: str
    line: int
    code: str
    verdict: Verdict
    message: str


@dataclass(frozen=True)
class Judgement:
    """What `waitfloor gate` shows. Paths in it are relative to the working directory."""

    verdict: Verdict
    findings: tuple[GateFinding, ...] = ()
    notes: tuple[str, ...] = ()  # how it was judged, such as "from its hunks alone"
