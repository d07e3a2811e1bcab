"""Durations as users write and read them."""

import re

MS_PER_UNIT = {"ms": 1.0, "s": 1_000.0, "m": 60_000.0}


def parse_duration(text: str) -> float:
    """Return the milliseconds in `250ms`, `1.5s` or `2m`."""
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?|\.\d+) ?(ms|s|m)", text.strip(), re.IGNORECASE)
    if match is None:
        raise ValueError(f"{text!r} is not a duration such as 250ms, 1.5s or 2m")
    return float(match[1]) * MS_PER_UNIT[match[2].lower()]


def format_ms(ms: float) -> str:
    """Write milliseconds without a unit, an exponent or trailing zeros."""
    return f"{ms:.2f}".rstrip("0").rstrip(".")
