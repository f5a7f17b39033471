# SPDX-License-Identifier: Apache-2.0
"""What a scenario works with: generated input, and profpipe's figures beside the baseline's."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from measure import Command, io_floor, peak_memory, total_size, wall_time

TOOLS = Path(__file__).resolve().parent.parent / "tools"
BENCHMARK_CAPTURE = "--mindspore 2.5 --seed 1 --steps 50 --kernels-per-step 2000"
BASELINE = """import json, os, sys
with open(sys.argv[1], encoding="utf-8") as source, open(os.devnull, "w") as sink:
    json.dump(json.load(source), sink)
"""
MB = 1_000_000
TURNS_PER_ROUND = 3


@dataclass(frozen=True)
class Case:
    """One way to run profpipe, and the targets that it has."""

    name: str
    arguments: Sequence[str] = ()
    speedup: float | None = None  # It may take 1/speedup of the baseline's time.
    memory_mb: float | None = None
    gain: float = 1  # It may take 1/gain of the earlier program's time.


@dataclass
class Bench:
    build: Path
    scratch: Path
    rounds: int
    given_capture: Path | None
    parts: Sequence[str] | None
    gigabytes: int
    earlier: Path | None
    missed: list[str] = field(default_factory=list)

    @property
    def program(self) -> Path:
        return self.build / "apps" / "cli" / "profpipe"

    def make_capture(self, options: str) -> Path:
        """Return a capture from make_capture.py, which is kept in the build folder."""
        folder = self.build / "bench-input" / "_".join(word.lstrip("-") for word in options.split())
        if not folder.exists():
            print(f"Generating {folder}", flush=True)
            unfinished = self.scratch / "unfinished"
            subprocess.run([sys.executable, TOOLS / "make_capture.py", unfinished, *options.split()],
                           check=True, stdout=subprocess.DEVNULL)
            folder.parent.mkdir(exist_ok=True)
            unfinished.rename(folder)
        return next(folder.iterdir())

    def benchmark_capture(self) -> Path:
        return self.given_capture or self.make_capture(BENCHMARK_CAPTURE)

    def fresh_output(self) -> Path:
        output = self.scratch / "output"
        shutil.rmtree(output, ignore_errors=True)
        return output

    def expect(self, met: bool, target: str) -> None:
        if not met:
            self.missed.append(target)

    def command(self, capture: Path, case: Case) -> Command:
        return [self.program, capture, "--quiet", "-o", self.fresh_output(), *case.arguments]

    def compare(self, capture: Path, timeline: Path, cases: Sequence[Case], script: str = BASELINE) -> list[float]:
        """Time each case in turn with a Python script on `timeline`, and return the cases' times."""
        print(f"\n{capture.name}: {total_size(capture) / MB:.0f} MB, timeline {total_size(timeline) / MB:.0f} MB",
              flush=True)
        baseline: Command = [sys.executable, "-c", script, timeline]
        # Sampling would slow a timed run, so memory has runs of its own. They also warm the cache.
        memory, written = [], []
        for case in cases:
            memory.append(peak_memory(self.command(capture, case)) / MB)
            written.append(total_size(self.scratch / "output"))

        baseline_times = []
        times: list[list[float]] = [[] for _ in cases]
        floors: list[list[float]] = [[] for _ in cases]
        for _ in range(self.rounds):
            baseline_times.append(wall_time(baseline))
            for index, case in enumerate(cases):
                times[index].append(wall_time(self.command(capture, case)))
                self.fresh_output()
                floors[index].append(io_floor(capture, written[index], self.scratch))

        print_row("", "time", "ratio", "target", "memory", "target", "written", "I/O floor")
        print_row("baseline", f"{median(baseline_times):.2f} s", "1")
        for index, case in enumerate(cases):
            speedup = median(baseline_times) / median(times[index])
            print_row(case.name, f"{median(times[index]):.2f} s", format_ratio(speedup),
                      format_ratio(case.speedup) if case.speedup else "", f"{memory[index]:.0f} MB",
                      f"{case.memory_mb:.0f} MB" if case.memory_mb else "", f"{written[index] / MB:.0f} MB",
                      f"{median(floors[index]):.2f} s")
            self.expect(case.speedup is None or speedup >= case.speedup, f"{case.name}: time")
            self.expect(case.memory_mb is None or memory[index] <= case.memory_mb, f"{case.name}: memory")
            self.compare_with_earlier(case, lambda program: [program, *self.command(capture, case)[1:]])
        return [median(seconds) for seconds in times]

    def compare_with_earlier(self, case: Case, make_command: Callable[[Path], Command],
                             turns: int = TURNS_PER_ROUND) -> None:
        """The two take turns, so each follows the other. Memory that a run has just freed is quicker to get."""
        if self.earlier is None:
            return
        pairs = [[wall_time(make_command(program)) for program in (self.program, self.earlier)]
                 for _ in range(1 + turns * self.rounds)]
        seconds, earlier_seconds = (median(times) for times in zip(*pairs[1:]))
        print_row("  in turn with", f"{seconds:.2f} s", f"{earlier_seconds / seconds:.2f} x", f"{case.gain} x",
                  f"  the earlier program's {earlier_seconds:.2f} s")
        self.expect(earlier_seconds >= case.gain * seconds, f"{case.name}: time beside the earlier program")


def format_ratio(speedup: float) -> str:
    return f"1/{speedup:.1f}" if speedup >= 2 else f"{1 / speedup:.2f}"


def print_row(name: str, *cells: str) -> None:
    print(f"{name:<22}" + "".join(f"{cell:>10}" for cell in cells), flush=True)
