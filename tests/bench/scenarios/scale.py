# SPDX-License-Identifier: Apache-2.0
"""Ten times the benchmark capture, and one timeline past 4 GiB. They need 20 GB of disk."""

import csv
import re
from decimal import Decimal
from pathlib import Path
from statistics import median

from harness import BENCHMARK_CAPTURE, MB, Bench, Case, print_row
from measure import io_floor, peak_memory, total_size, wall_time

CASE = Case("--hooks mindspore", ["--hooks", "mindspore"])
TIMELINE_ONLY = Case("timeline", ["--hooks", "trace-view,step-trace-time"])
MOST_GROWTH = 11


def run_tenfold(bench: Bench) -> None:
    captures = [bench.benchmark_capture(), bench.make_capture(BENCHMARK_CAPTURE.replace("--steps 50", "--steps 500"))]
    memory, written = [], []
    for capture in captures:
        memory.append(peak_memory(bench.command(capture, CASE)))
        written.append(total_size(bench.scratch / "output"))

    times: list[list[float]] = [[] for _ in captures]
    floors: list[list[float]] = [[] for _ in captures]
    for _ in range(bench.rounds):
        for index, capture in enumerate(captures):
            times[index].append(wall_time(bench.command(capture, CASE)))
            bench.fresh_output()
            floors[index].append(io_floor(capture, written[index], bench.scratch))

    print()
    print_row(CASE.name, "time", "ratio", "memory", "written", "I/O floor", "ratio")
    for index, capture in enumerate(captures):
        print_row(f"{total_size(capture) / MB:.0f} MB", f"{median(times[index]):.2f} s",
                  f"{median(times[index]) / median(times[0]):.1f}", f"{memory[index] / MB:.0f} MB",
                  f"{written[index] / MB:.0f} MB", f"{median(floors[index]):.2f} s",
                  f"{median(floors[index]) / median(floors[0]):.1f}")
    bench.expect(median(times[1]) <= MOST_GROWTH * median(times[0]), "ten times the input: time")


def repeat_timeline(source: Path, target: Path) -> int:
    """Write the events again and again, each copy 10,000 s later, until the file passes 4 GiB."""
    events = source.read_bytes().strip()[1:-1]
    first = re.search(rb'"ts": "(\d{6})', events)
    if first is None:
        raise OSError(f"{source} holds no epoch time")
    copies = 2**32 // len(events) + 1
    with target.open("wb") as file:
        for copy in range(copies):
            file.write(b"," if copy else b"[")
            file.write(events.replace(first[0], b'"ts": "%d' % (int(first[1]) + copy)))
        file.write(b"]")
    return copies


def computing(bench: Bench) -> Decimal:
    with (bench.scratch / "output" / "step_trace_time.csv").open(encoding="utf-8") as file:
        return sum((Decimal(row["Computing"]) for row in csv.DictReader(file)), Decimal(0))


def run_past_4_gib(bench: Bench) -> None:
    source = next(bench.benchmark_capture().rglob("msprof_[0-9]*.json"))
    wall_time(bench.command(source, TIMELINE_ONLY))
    once = computing(bench)

    huge = bench.scratch / "msprof_1.json"
    copies = repeat_timeline(source, huge)
    memory = peak_memory(bench.command(huge, TIMELINE_ONLY))
    seconds = wall_time(bench.command(huge, TIMELINE_ONLY))
    written = total_size(bench.scratch / "output")
    exact = computing(bench) == copies * once
    bench.fresh_output()

    print()
    print_row("one timeline", "time", "memory", "written", "I/O floor", "Computing")
    print_row(f"{total_size(huge) / MB:.0f} MB", f"{seconds:.2f} s", f"{memory / MB:.0f} MB", f"{written / MB:.0f} MB",
              f"{io_floor(huge, written, bench.scratch):.2f} s", "exact" if exact else "WRONG")
    bench.expect(exact and written > 2**32, "a timeline past 4 GiB: its results")
    huge.unlink()


def run(bench: Bench) -> None:
    run_tenfold(bench)
    run_past_4_gib(bench)
