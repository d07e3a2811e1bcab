"""What may go into a trace: no credentials, query strings, bodies or raw keys."""

import hashlib
import re

MAX_TEXT_LENGTH = 1_000

_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")
_AFTER_PATH = re.compile(r"[?#;].*", re.DOTALL)
# A closing bracket at the very end belongs to a parametrized test's id.
_QUERY_IN_TEXT = re.compile(r"(\?[^\s=]*=|(?<=[\w/])\?(?=\w))\S*?(?=\]?$|\s)")


def public_url(url: str) -> str:
    return _AFTER_PATH.sub("", _CREDENTIALS.sub("", url))[:MAX_TEXT_LENGTH]


def public_text(text: str) -> str:
    """Clean the URLs inside a call's name or a test's id."""
    return _QUERY_IN_TEXT.sub("", _CREDENTIALS.sub("", text)[:MAX_TEXT_LENGTH])


def digest(secret: object) -> str:
    content = secret if isinstance(secret, bytes) else str(secret).encode(errors="backslashreplace")
    return hashlib.sha256(content).hexdigest()[:16]
