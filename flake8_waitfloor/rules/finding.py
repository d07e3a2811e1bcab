"""A finding, and the table of all codes."""

from dataclasses import dataclass

# Each code's page is rules/pages/<code>.md.
RULES = {
    "LAG101": "ceiling-below-floor",
    "LAG102": "ceiling-below-need",
    "LAG103": "deadline-leaves-no-room",
    "LAG104": "state-never-changes",
    "LAG201": "unmatched-raise",
    "LAG202": "added-pause",
    "LAG203": "added-retry",
    "LAG204": "weakened-test",
    "LAG205": "raised-budget",
    "LAG206": "needs-review",
    "LAG301": "leaked-lock",
    "LAG302": "unsafe-retry",
    "LAG401": "nothing-left-the-process",
    "LAG402": "budget-not-enforced",
    "LAG403": "repeated-without-key",
    "LAG404": "cut-body-accepted",
    "LAG405": "runs-differ",
    "LAG900": "analysis-failed",
}


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    code: str
    message: str  # one line, without the code
    column: int = 0
