"""Time a suite without the plugin, with it off, and with it on. The modes take turns, in every order.

python benchmarks/recorder_cost.py FOLDER [--rounds N] [-- PYTEST_ARGS]
"""

import argparse
import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(folder: Path, arguments: list[str]) -> tuple[float, float, str]:
    """Return the wall time, the processor time and pytest's summary."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return wall, processor, output.splitlines()[-1].strip("= ").rpartition(" in ")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=6)
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    arguments, pytest_arguments = parser.parse_args(words[:split]), words[split + 1 :]
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch) / "trace.jsonl"
        modes = {"absent": ["-p", "no:waitfloor"], "off": [], "on": [f"--waitfloor-record={trace}"]}
        run(arguments.folder, [*modes["on"], *pytest_arguments])  # fills the bytecode caches
        rounds = [
            {mode: run(arguments.folder, [*modes[mode], *pytest_arguments]) for mode in order}
            for order in itertools.islice(itertools.cycle(itertools.permutations(modes)), arguments.rounds)
        ]
        print(f"{len(trace.read_bytes().splitlines())} rows")
    base = statistics.median(each["absent"][0] for each in rounds)
    for mode in modes:
        walls, processors, summaries = zip(*(each[mode] for each in rounds), strict=True)
        wall = statistics.median(walls)
        print(
            f"{mode:>6}: {wall:.2f} s ({wall / base - 1:+.1%}; from {min(walls):.2f} to {max(walls):.2f}), "
            f"processor {statistics.median(processors):.2f} s; {' | '.join(sorted(set(summaries)))}"
        )


if __name__ == "__main__":
    main()
