"""Run each scenario with and without the recorder, and hold the trace against the analysis.

    python benchmarks/recorded_scenarios.py [FOLDER] [--only NAME ...]

FOLDER holds one runnable project for each scenario (default: fixtures/scenarios).
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from flake8_waitfloor.evidence.traces import read_trace

TIMER_NOISE_MS = 20


def outcomes(project: Path, *options: str) -> dict[str, list[str]]:
    command = [sys.executable, "-m", "pytest", "--junitxml=outcomes.xml", *options]
    subprocess.run(command, cwd=project, capture_output=True, check=False)
    cases = ElementTree.parse(project / "outcomes.xml").iter("testcase")
    return {f"{case.get('classname')}.{case.get('name')}": [child.tag for child in case] for case in cases}


def measure(scenario: Path) -> tuple[Counter[str], list[float], list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(scenario, Path(folder) / scenario.name)
        plain, recorded = outcomes(project), outcomes(project, "--waitfloor-record=trace.jsonl")
        rows = list(read_trace(str(project / "trace.jsonl"), print))
        command = [sys.executable, "-m", "flake8_waitfloor", "report", "--format=json"]
        waits = json.loads(subprocess.run(command, cwd=project, capture_output=True, check=True).stdout)["waits"]
    problems = [("outcomes changed", test) for test in plain if plain[test] != recorded.get(test)]
    counts, shortfalls_ms = Counter(tests=len(plain)), []
    for wait in (wait for wait in waits if wait["ceiling_ms"]):
        place = f"{wait['path']}:{wait['line']}"
        own = [row for row in rows if (row.test, row.path, row.line) == (wait["test"], wait["path"], wait["line"])]
        counts["waits with a ceiling"] += 1
        if not own:
            problems.append(("waits with no row", place))
            continue
        row = own[-1]
        if abs((row.ceiling_ms or 0) - (wait["ceiling_ms"] or 0)) > (row.interval_ms or 0) + 1:
            problems.append(("ceilings that differ", f"{place} {row.ceiling_ms} against {wait['ceiling_ms']}"))
        if row.kind == "wait" and row.outcome == "ok" and wait["floor_ms"]:
            shortfalls_ms.append(wait["floor_ms"] - row.elapsed_ms)
            if shortfalls_ms[-1] > TIMER_NOISE_MS:
                problems.append(("times below the floor", f"{place} {row.elapsed_ms} against {wait['floor_ms']}"))
    counts.update(kind for kind, _ in problems)
    return counts, shortfalls_ms, [f"{scenario.name}: {kind}: {detail}" for kind, detail in problems]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[1] / "fixtures" / "scenarios")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    arguments = parser.parse_args()
    scenarios = [path for path in sorted(arguments.folder.iterdir()) if path.name in (arguments.only or [path.name])]
    totals, shortfalls_ms = Counter({"outcomes changed": 0, "times below the floor": 0}), []
    with ThreadPoolExecutor(2) as pool:
        for counts, shortfalls, problems in pool.map(measure, scenarios):
            totals.update(counts)
            shortfalls_ms += shortfalls
            for problem in problems:
                print(problem, flush=True)
    print(f"{len(scenarios)} scenarios: {dict(totals)}")
    print(
        f"{len(shortfalls_ms)} successful waits with a floor; at most {max(shortfalls_ms, default=0):.1f} ms below it"
    )


if __name__ == "__main__":
    main()
