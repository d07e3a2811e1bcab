"""What may go into a trace: no credentials, query strings, bodies or raw keys."""

import hashlib
import re

MAX_TEXT_LENGTH = 1_000

_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")
# What is left of `user:password@` when an unescaped `/`, `?` or `#` in the password ends the host early.
_BROKEN_CREDENTIALS = re.compile(r"(?<=://)[^/?#\[\s]*:(?!\d*(?:[/?#\]\s]|$))\S*@")
_AFTER_PATH = re.compile(r"[?#;].*", re.DOTALL)
# A closing bracket at the very end belongs to a parametrized test's id.
_QUERY_IN_TEXT = re.compile(r"(\?[^\s=]*=|(?<=[\w/])\?(?=\w))\S*?(?=\]?$|\s)")


def public_url(url: str) -> str:
    return _AFTER_PATH.sub("", _without_credentials(url))[:MAX_TEXT_LENGTH]


def public_text(text: str) -> str:
    """Clean the URLs inside a call's name or a test's id."""
    return _QUERY_IN_TEXT.sub("", _without_credentials(text)[:MAX_TEXT_LENGTH])


def _without_credentials(text: str) -> str:
    return _BROKEN_CREDENTIALS.sub("", _CREDENTIALS.sub("", text))


def digest(secret: object) -> str:
    content = secret if isinstance(secret, bytes) else str(secret).encode(errors="backslashreplace")
    return hashlib.sha256(content).hexdigest()[:16]
