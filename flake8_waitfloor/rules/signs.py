"""Plain searches that rule out nearly every file, before a rule is imported or a tree is walked."""

import re

MOCKS = ("mock", "mocker")
_SIGNS_OF_RETRYING = ("except", "suppress", "etry", "backoff", "status", ".ok")


def may_leak_a_lock(text: str) -> bool:
    return ".acquire(" in text and ".release" in text


def may_retry_a_request(text: str) -> bool:
    return _may_send(text) and any(word in text for word in _SIGNS_OF_RETRYING)


def may_be_test_code(path: str, text: str) -> bool:
    """Only pytest's config can tell for sure, and reading that takes time."""
    return "test" in path.lower() or "assert" in text or "pytest" in text


def may_have_a_finding(text: str) -> bool:
    """This holds for product code only. A malformed declaration is a finding too."""
    return may_leak_a_lock(text) or may_retry_a_request(text) or "waitfloor" in text.lower()


def _may_send(text: str) -> bool:
    if "post(" in text or "urlopen(" in text or ((".request(" in text or ".stream(" in text) and _names_method(text)):
        return True
    if "from requests import" in text or "from httpx import" in text:
        return True
    return ".patch(" in text and any(
        not text.endswith(MOCKS, 0, each.start()) for each in re.finditer(r"\.patch\(", text)
    )


def _names_method(text: str) -> bool:
    return any(word in text for word in ("POST", "PATCH", '"post"', "'post'", '"patch"', "'patch'"))
