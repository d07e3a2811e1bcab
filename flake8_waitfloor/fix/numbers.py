"""Numbers as a person would write them."""

import math
from collections.abc import Callable


def rounded(value: float, digits: int, direction: Callable[[float], int]) -> float:
    """Keep some significant digits of a positive number. `direction` is round, math.ceil or math.floor."""
    step = 10.0 ** (math.floor(math.log10(value)) + 1 - digits)
    return round(direction(round(value / step, 6)) * step, 9)


def spelled(value: float, like: str) -> str:
    """Write a number in the style of another: `9_000` keeps its underscores, `2.0` its point, `.5` its lack of a 0."""
    text = format(value, "_.9f" if "_" in like else ".9f").rstrip("0")
    if text.endswith(".") and not like.endswith("."):
        text = f"{text}0" if is_float(like) else text[:-1]
    return text.removeprefix("0") if like.startswith(".") else text


def is_float(literal: str) -> bool:
    return "." in literal or ("e" in literal.lower() and not literal.lower().startswith("0x"))
