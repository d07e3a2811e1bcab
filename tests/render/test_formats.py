import subprocess
import sys

import pytest

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.gate.verdicts import Judgement
from flake8_waitfloor.render.formats import REPORT_FORMATS, render_judgement, render_report


@pytest.mark.parametrize("format", REPORT_FORMATS)
def test_no_control_character_is_written(format, odd_report, odd_judgement):
    for output in (render_report(odd_report, format), render_judgement(odd_judgement, format)):
        assert all(line.isprintable() for line in output.split("\n"))
        assert not any(line.startswith("::error::x") for line in output.split("\n"))


@pytest.mark.parametrize("format", REPORT_FORMATS)
def test_having_nothing_to_say_is_still_a_document(format, report_of):
    assert render_report(report_of(), format).endswith("\n")
    assert "NO_DIFF" in render_judgement(Judgement("NO_DIFF"), format)


def test_an_unknown_format_is_named(report):
    with pytest.raises(WaitfloorError, match="'pdf'"):
        render_report(report, "pdf")


def test_plain_formats_do_not_load_jinja():
    program = (
        "import sys; from flake8_waitfloor.render.formats import Judgement, render_judgement;"
        "render_judgement(Judgement('SHIP'), 'text'); print('jinja2' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
