"""CPU time of flake8 with waitfloor, as a multiple of plain flake8 on the same files.

    python benchmarks/speed.py PROJECT_FOLDER... [--runs N] [--scale]

Each project is copied into a new git repository, so that LAG201 is switched on. The plain, cold and warm runs have one
job and no config, and the mean of N rounds counts. They share one core at the same time, because a shared machine's
speed can halve between one run and the next. "One test file" is each project's median test file by size.
`--scale` also lints the first project copied ten times. It needs Linux.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flake8_waitfloor
from flake8_waitfloor.source.project import Project

FLAKE8 = """
import sys
from flake8.plugins import finder
found = finder.find_plugins
finder.find_plugins = lambda *given: [each for each in found(*given) if {wanted} or "waitfloor" not in each.package]
from flake8.main.cli import main
main(["--isolated", "--jobs=1", *sys.argv[1:]])
"""
TREE_COLD = "whole tree, cold"


def run_flake8(root: Path, arguments: list[str], cache: Path | None, stdin: Path | None = None) -> tuple[float, int]:
    """Return CPU seconds and peak memory in MB. With no cache folder, the plugin is left out."""
    environment = {key: value for key, value in os.environ.items() if key != "WAITFLOOR_NO_CACHE"}
    command = [sys.executable, "-P", "-c", FLAKE8.format(wanted=cache is not None), *arguments]
    with open(stdin or os.devnull, "rb") as source:
        process = subprocess.Popen(
            command, cwd=root, env=environment | {"XDG_CACHE_HOME": str(cache)}, stdin=source, stdout=subprocess.DEVNULL
        )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"flake8 failed in {root}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def compare(root: Path, arguments: list[str], runs: int, stdin: Path | None = None) -> tuple[float, float, float]:
    """Return the seconds of plain flake8, and of the plugin with a cold and a warm cache."""

    def seconds(cache: Path | None) -> float:
        return run_flake8(root, arguments, cache, stdin)[0]

    with tempfile.TemporaryDirectory() as caches, ThreadPoolExecutor(3) as pool:
        filled = Path(caches, "filled")
        seconds(filled)
        rounds = [list(pool.map(seconds, (None, Path(caches, f"empty{run}"), filled))) for run in range(runs)]
    plain, cold, warm = map(statistics.fmean, zip(*rounds, strict=True))
    return plain, cold, warm


def committed_copy(folder: Path, scratch: Path) -> Path:
    root = Path(shutil.copytree(folder, scratch / folder.name, symlinks=True))
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Base"]):
        subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
    return root


def median_file(root: Path, paths: list[str]) -> str:
    return sorted(paths, key=lambda path: (root / path).stat().st_size)[len(paths) // 2]


def measure(root: Path, runs: int) -> dict[str, tuple[float, float]]:
    project = Project.on_disk(root)
    paths = list(project.python_files())
    test = median_file(root, [path for path in paths if project.is_test_file(path)])
    product = median_file(root, [path for path in paths if not project.is_test_code(path)])
    tree = compare(root, ["."], runs)
    buffer = compare(root, ["-", f"--stdin-display-name={test}"], 2 * runs + 1, root / test)
    no_tests = compare(root, [product], 2 * runs + 1)
    return {
        TREE_COLD: (tree[0], tree[1]),
        "whole tree, warm": (tree[0], tree[2]),
        "one test file on stdin, cold": (buffer[0], buffer[1]),
        "the same file, warm": (buffer[0], buffer[2]),
        "a file with no tests": (no_tests[0], no_tests[1]),
    }


def scale(folder: Path, scratch: Path) -> str:
    for copy in range(10):
        shutil.copytree(folder, scratch / "ten" / f"copy{copy}", symlinks=True)
    once, _ = run_flake8(scratch / "ten" / "copy0", ["."], scratch / "cache-once")
    ten_times, megabytes = run_flake8(scratch / "ten", ["."], scratch / "cache-ten")
    return f"ten times {folder.name}: {ten_times / once:.1f} times its own time, {megabytes} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", action="store_true")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(flake8_waitfloor.__file__).parent, quiet=1)  # as pip has done for flake8
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    results: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.projects:
            cases = measure(committed_copy(folder, Path(scratch)), arguments.runs)
            ratios = " ".join(f"{ours / plain:5.2f}" for plain, ours in cases.values())
            print(f"{folder.name:32} {ratios}  (plain tree {cases[TREE_COLD][0]:.1f} s)", flush=True)
            for case, pair in cases.items():
                results[case].append(pair)
        for case, pairs in results.items():
            overall = sum(ours for _, ours in pairs) / sum(plain for plain, _ in pairs)
            print(f"{case:32} {overall:.2f} overall, {max(ours / plain for plain, ours in pairs):.2f} at worst")
        if arguments.scale:
            print(scale(arguments.projects[0], Path(scratch)))


if __name__ == "__main__":
    main()
