"""The one exception that users see."""


class WaitfloorError(Exception):
    """Bad input. The message is one line that names the cause."""


def one_line(text: str) -> str:
    return " ".join(text.split())[:300]
