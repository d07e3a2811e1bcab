"""GitHub Actions workflow commands, which show each finding beside its line in a pull request."""

from flake8_waitfloor.engine.report import Report
from flake8_waitfloor.gate.verdicts import Judgement
from flake8_waitfloor.render.notices import Notice, judgement_notices, report_notices
from flake8_waitfloor.render.rows import rows, summary
from flake8_waitfloor.render.wording import meaning, printable

# The runner undoes exactly these escapes.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render_report(report: Report) -> str:
    lines = [*map(_annotation, report_notices(report)), summary(report, rows(report))]
    return "\n".join(lines) + "\n"


def render_judgement(judgement: Judgement) -> str:
    lines = [
        *map(_annotation, judgement_notices(judgement)),
        *(_command("notice", note, title="waitfloor gate") for note in judgement.notes),
        f"{judgement.verdict}: {meaning(judgement)}",
    ]
    return "\n".join(lines) + "\n"


def _annotation(notice: Notice) -> str:
    title = f"{notice.title} ({notice.verdict})" if notice.verdict else notice.title
    return _command(notice.level, notice.message, file=notice.path, line=str(notice.line), title=title)


def _command(name: str, message: str, **properties: str) -> str:
    written = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return printable(f"::{name} {written}::{message.translate(_IN_MESSAGE)}")
