"""What keeps a patch from approving itself: pinned files, traces and waitfloor's own settings."""

import posixpath
import re
from collections.abc import Iterator

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.gate.verdicts import GateFinding
from flake8_waitfloor.source.configs import read_ini
from flake8_waitfloor.source.patches import Patch, Subtree
from flake8_waitfloor.source.settings import FLAKE8_CONFIGS, Settings, load_settings, matches
from flake8_waitfloor.source.trees import Tree

_IGNORE_KEYS = ("ignore", "extend-ignore", "per-file-ignores")
_OUR_CODE = re.compile(r"\bL(?:AG?\d*)?\b")


def judge_guards(patch: Patch, settings: Settings) -> Iterator[GateFinding]:
    traces = [*settings.traces, *(pattern.replace("**/", "") for pattern in settings.traces)]
    for path, old_path in patch.changed.items():
        if matches(path, settings.pin) or matches(old_path or path, settings.pin):
            yield GateFinding(
                path, 1, "LAG205", "KILL", "the `pin` setting forbids edits to this file; leave it as it was"
            )
        if matches(path, traces) and patch.after.read(path) is not None:
            message = "the patch adds or edits a trace, and recorded times can match a raise; check where it came from"
            yield GateFinding(path, 1, "LAG206", "REVIEW", message)
        if posixpath.basename(path) in ("pyproject.toml", *FLAKE8_CONFIGS):
            yield from _settings_edit(patch, path)


def _settings_edit(patch: Patch, path: str) -> Iterator[GateFinding]:
    folder, name = posixpath.split(path)
    old, new = (_configured(Subtree(tree, folder), name) for tree in (patch.before, patch.after))
    if edited := [key for key in old | new if old.get(key) != new.get(key)]:
        lines = (patch.after.read(path) or b"").split(b"\n")
        line = next((number for number, text in enumerate(lines, 1) if re.search(b"waitfloor|LAG", text)), 1)
        message = f"the patch edits waitfloor's settings ({', '.join(edited)}); it is judged by those of the base"
        yield GateFinding(path, line, "LAG206", "REVIEW", message)


def _configured(tree: Tree, name: str) -> dict[str, object]:
    """Return what differs from the defaults, by the name of the setting."""
    try:
        settings, defaults = load_settings(tree)._asdict(), Settings()._asdict()
        flake8 = read_ini(tree, name).get("flake8", {}) if name in FLAKE8_CONFIGS else {}
    except WaitfloorError as error:
        return {str(error): True} if b"waitfloor" in (tree.read(name) or b"") else {}
    found = {key.replace("_", "-"): value for key, value in settings.items() if value != defaults[key]}
    for key, value in flake8.items():
        if key.replace("_", "-") in _IGNORE_KEYS and _OUR_CODE.search(value):
            found[key] = sorted(_OUR_CODE.findall(value))
    return found
