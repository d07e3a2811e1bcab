"""platform, for CPython on Linux."""


def system() -> str:
    return "Linux"


def python_implementation() -> str:
    return "CPython"
