from flake8_waitfloor.floors.results import Term
from flake8_waitfloor.render.drawing import draw
from flake8_waitfloor.render.rows import rows


def drawn(report):
    drawing = draw(rows(report)[0])
    return [(bar.kind, bar.left, bar.width) for bar in drawing.bars], {mark.kind: mark.left for mark in drawing.marks}


def test_everything_is_on_one_scale(report):
    bars, marks = drawn(report)
    assert bars == [("term", 0, 12.5), ("term", 12.5, 42.5), ("margin", 55, 27.5)]
    assert marks == {"old": 41.67, "recorded": 58.33, "ceiling": 75, "deadline": 100}


def test_time_already_passed_lies_before_the_start(report_of, wait):
    chain = (Term("a.py", 1, 600, "TTL"), Term("a.py", 2, -200, "already passed"))
    bars, marks = drawn(report_of(wait(floor_ms=400, ceiling_ms=800, chain=chain)))
    assert bars == [("term", 0, 60), ("margin", 60, 20), ("passed", 0, 20)]
    assert marks == {"ceiling": 100}


def test_a_distant_deadline_does_not_squeeze_the_rest(report_of, wait):
    _, marks = drawn(report_of(wait(ceiling_ms=20_000), deadline_ms=600_000))
    assert marks == {"ceiling": 100, "beyond": 100}


def test_a_wait_with_no_figure_at_all(report_of, wait):
    assert drawn(report_of(wait(ceiling_ms=None, floor_ms=0, chain=()))) == ([], {})
