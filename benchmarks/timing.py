"""What the benchmarks share: timing a call or a process, and printing a table."""

import os
import resource
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


def seconds(call: Callable[[], object], budget: float = 0.5, clock: Callable[[], float] = time.perf_counter) -> float:
    """The median time of `call`, repeated for about `budget` seconds after a warm-up. A slower call is timed once."""
    times: list[float] = []
    deadline = time.perf_counter() + budget
    while not times or time.perf_counter() < deadline:
        start = clock()
        call()
        times.append(clock() - start)
    return statistics.median(times[1:] or times)


@dataclass(frozen=True)
class ProcessCost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # peak resident memory


# A child's peak memory starts from its parent's, so a small process stands between the benchmark and the command.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(code)
"""


def process_cost(command: Sequence[str | os.PathLike[str]], repeats: int = 1, ok: Sequence[int] = (0,)) -> ProcessCost:
    """The median run of `command`, whose exit code must be in `ok`."""
    costs = []
    for _ in range(repeats):
        done = subprocess.run([sys.executable, "-S", "-c", _METER, *command], capture_output=True, text=True)
        if done.returncode not in ok:
            raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stderr}")
        wall, cpu, peak = map(float, done.stdout.split())
        costs.append(ProcessCost(wall, cpu, _megabytes(peak)))
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def _megabytes(maxrss: float) -> float:
    return maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def script(name: str) -> Path:
    """One of the package's commands, in this environment."""
    return Path(sysconfig.get_path("scripts"), name)


def duration(value: float) -> str:
    """Seconds in the unit that suits them."""
    unit, scale = ("s", 1.0) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{value * scale:.{0 if value * scale >= 100 else 1 if value * scale >= 10 else 2}f} {unit}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A markdown table. Each row is printed as soon as `rows` yields it."""
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
