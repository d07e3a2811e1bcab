"""The rules' pages of documentation, which ship inside the package."""

from importlib import resources


def rule_page(code: str) -> str:
    """Return the Markdown page of one of the codes in RULES."""
    return (resources.files("flake8_waitfloor.rules") / "pages" / f"{code}.md").read_text(encoding="utf-8")
