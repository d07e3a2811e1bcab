import pytest

from tests.expectations import check_project, differences, folders_in


@pytest.mark.parametrize("folder", folders_in("scenarios"), ids=lambda folder: folder.name)
def test_a_scenario_gets_its_floors_and_findings(folder):
    assert differences(folder, check_project(folder)) == []


def test_a_wrong_expectation_is_noticed(tmp_path):
    (tmp_path / "test_timer.py").write_text(
        "import threading\n"
        "def test_timer():\n"
        "    done = threading.Event()\n"
        "    threading.Timer(1, done.set).start()\n"
        "    assert done.wait(1.2)  # expect: floor=900 floor<=900 ceiling=1000 flor=1000\n"
    )
    assert len(differences(tmp_path, check_project(tmp_path))) == 5
