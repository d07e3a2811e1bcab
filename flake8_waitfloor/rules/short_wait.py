"""LAG101, LAG102 and LAG104: a wait whose ceiling is too low, or that no ceiling can save."""

from collections.abc import Callable

from flake8_waitfloor.floors.results import Term, Wait
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.rules.need import RECORDED_FACTOR, margin_ms, need_ms, suggested_ms
from flake8_waitfloor.source.durations import format_ms
from flake8_waitfloor.source.settings import Settings

Shown = Callable[[str], str]  # from a project path to its form in output
_MAX_TERMS = 6
_ROUNDING_MS = 1e-3


def arithmetic(chain: tuple[Term, ...], shown: Shown) -> str:
    terms = [
        f"{'-' if term.ms < 0 else '+'} {format_ms(abs(term.ms))} {term.what} at {shown(term.path)}:{term.line}"
        for term in chain[:_MAX_TERMS]
    ]
    if rest := chain[_MAX_TERMS:]:
        total = sum(term.ms for term in rest)
        terms.append(f"{'-' if total < 0 else '+'} {format_ms(abs(total))} in {len(rest)} more terms")
    return " ".join(terms).removeprefix("+ ")


def check_wait(wait: Wait, settings: Settings, shown: Shown) -> Finding | None:
    if wait.expected_to_expire or wait.may_expire or wait.fake_clock:
        return None
    if wait.never is not None:
        cause = f"{wait.never.reason} at {shown(wait.never.path)}:{wait.never.line}"
        return _finding(wait, "LAG104", f"the awaited state can never change: {cause}; a longer timeout will not help")
    ceiling, floor = wait.ceiling_ms, wait.floor_ms or 0.0
    if ceiling is None or ceiling + _ROUNDING_MS >= need_ms(wait, settings):
        return None
    subject = f"{'sleep' if wait.kind == 'sleep' else 'ceiling'} {format_ms(ceiling)} ms is below"
    remedy = f"allow {format_ms(suggested_ms(wait, settings))} ms"
    if wait.kind == "sleep":
        remedy = f"wait on the condition instead, and {remedy} for that wait"
    chain, margin = arithmetic(wait.chain, shown), margin_ms(wait, settings)
    if wait.fails and ceiling < floor - sum(term.ms for term in wait.chain if term.declared):
        return _finding(wait, "LAG101", f"{subject} floor {format_ms(floor)} ms ({chain}); {remedy}")
    if ceiling + _ROUNDING_MS < floor + margin:
        need = f"floor {format_ms(floor)} ms + margin {format_ms(margin)} ms ({chain})"
    else:
        need = f"{RECORDED_FACTOR} times the slowest recorded time, {format_ms(wait.observed_ms or 0.0)} ms"
    return _finding(wait, "LAG102", f"{subject} {need}; {remedy}")


def severity(finding: Finding, wait: Wait, settings: Settings) -> tuple[bool, bool, float]:
    """Order the findings on one line, such as those of a parametrized test. The worst is the largest."""
    return finding.code == "LAG104", finding.code == "LAG101", need_ms(wait, settings) / max(wait.ceiling_ms or 0, 1e-3)


def _finding(wait: Wait, code: str, message: str) -> Finding:
    return Finding(wait.path, wait.line, code, message, wait.column)
