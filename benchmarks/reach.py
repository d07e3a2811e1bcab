"""How many real floors the report finds, and whether any claim is false.

    python benchmarks/reach.py FOLDER

FOLDER holds the unpacked source releases that fixtures/real names, each under its `sdist_root`. The measurements there
were timed in those releases' own suites, and their floors are model-labelled from the source.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

MEASUREMENTS = Path(__file__).parents[1] / "fixtures" / "real"
ACCUSATIONS = ("LAG101", "LAG104", "LAG900")  # these suites pass, so none can be true


def report_on(root: Path, tests: list[str]) -> tuple[dict, float, int]:
    """Return the report, the seconds that it took from a cold start, and its largest process in MB."""
    command = [sys.executable, "-P", "-m", "flake8_waitfloor", "report", "--format=json", *tests]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=root, stdout=output, env=os.environ | {"WAITFLOOR_NO_CACHE": "1"})
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        return json.load(output), time.perf_counter() - started, usage.ru_maxrss // 1024


def floors_at(site: dict, report: dict) -> list[float]:
    return [
        wait["floor_ms"]
        for wait in report["waits"]
        if (wait["path"], wait["line"]) == (site["path"], site["line"]) and wait["floor_ms"] is not None
        if wait["test"].partition("[")[0].endswith(f"::{site['test']}")
    ]


def score(sites: list[dict], report: dict) -> Counter[str]:
    tally = Counter(finding["code"] for finding in report["findings"])
    tally["false"] = sum(tally[code] for code in ACCUSATIONS)
    for site in sites:
        floors, enough = floors_at(site, report), site["needed_at_most_ms"]
        tally["false"] += enough is not None and any(floor > 1.06 * enough + 25 for floor in floors)
        truths = site.get("floors_ms", [])
        tally["real floors"] += bool(truths)
        tally["found"] += any(abs(floor - true) <= max(5, true / 10) for floor in floors for true in truths)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, total = parser.parse_args().folder, Counter()
    for file in sorted(MEASUREMENTS.glob("*.json")):
        project = json.loads(file.read_text("utf-8"))
        report, seconds, megabytes = report_on(folder / project["sdist_root"], project["tests"])
        tally = score(project["sites"], report)
        total += tally
        found = f"{tally['found']:2} of {tally['real floors']:2}"
        print(
            f"{project['sdist_root']:32} {found}, {tally['false']} false, {seconds:4.1f} s, {megabytes} MB", flush=True
        )
    print(", ".join(f"{name} {count}" for name, count in sorted(total.items())))
    return 1 if total["false"] else 0


if __name__ == "__main__":
    sys.exit(main())
