# SPDX-License-Identifier: Apache-2.0
"""Large input, which needs 30 GB of disk. `--part` chooses among:

gzip      a gzipped trace of 1 GB, beside Python's gzip reading it, and within a budget of memory
query     a first and a second query of that trace, and a diff
stages    the time of each stage on that trace
trace     that trace and larger ones, up to `--gigabytes`, with every stock hook within a budget
ascend    ten times the benchmark capture, without a budget and within one
timeline  one timeline past 4 GiB
"""

import csv
import gzip
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from statistics import median

from harness import BENCHMARK_CAPTURE, MB, TOOLS, Bench, Case, print_row
from measure import Command, io_floor, peak_memory, total_size, wall_and_user_time, wall_time
from scenarios import kineto

MIB = 2**20 / MB
ANSWERS = ["--hooks", "report,kernel-stats"]
BOUNDED = Case("--memory 512M", ["--memory", "512M"], memory_mb=512 * MIB)
CASE = Case("--hooks mindspore", ["--hooks", "mindspore"])
TIMELINE_ONLY = Case("timeline", ["--hooks", "trace-view,step-trace-time"])
MOST_GROWTH = 1.1  # of the time for each byte
MOST_SLOWING = 1.5  # by a budget
MOST_FOR_FIRST_QUERY = 1.3  # of the time for ANSWERS
MOST_FOR_LATER = 0.2  # of the first query's time
SUM_KERNELS = "SELECT name, sum(duration_ns) FROM events WHERE role = 'compute' GROUP BY name"
EVERY_OUTPUT = "trace-view,report,kernel-stats,perfetto,sqlite"
READ_GZIP = """import gzip, sys
with gzip.open(sys.argv[1]) as source:
    while source.read(1 << 20):
        pass
"""
REPEAT_TRACE = TOOLS.parents[2] / "shared" / "tools" / "repeat_trace.py"
COPIES_PER_GIGABYTE = 30
STEPS_PER_GIGABYTE = 360


def make_trace(bench: Bench, gigabytes: int) -> Path:
    """Return a real trace repeated or, without the samples, a synthetic one. It is kept in the build folder."""
    path = bench.build / "bench-input" / f"{'real' if REPEAT_TRACE.exists() else 'synthetic'}-{gigabytes}GB.json.gz"
    if path.exists():
        return path
    print(f"Generating {path}", flush=True)
    unfinished = bench.scratch / path.name
    if REPEAT_TRACE.exists():
        subprocess.run([sys.executable, REPEAT_TRACE, str(COPIES_PER_GIGABYTE * gigabytes), unfinished], check=True)
    else:
        with gzip.open(unfinished, "wt", compresslevel=6) as file:
            file.write('{"schemaVersion": 1, "traceEvents": [')
            for number, event in enumerate(kineto.make_events(STEPS_PER_GIGABYTE * gigabytes)):
                file.write((",\n" if number else "") + json.dumps(event))
            file.write("]}")
    path.parent.mkdir(exist_ok=True)
    return unfinished.rename(path)


def read_answers(bench: Bench, trace: Path, case: Case) -> list[bytes]:
    wall_time(bench.command(trace, case))
    return [(bench.scratch / "output" / name).read_bytes()
            for name in ("summary.json", "report.html", "kernel_stats.csv")]


def run_gzip(bench: Bench) -> None:
    trace = make_trace(bench, 1)
    free = Case("report,kernel-stats", ANSWERS, speedup=1 / 1.3)
    bounded = Case("with --memory 128M", [*ANSWERS, "--memory", "128M"], memory_mb=128 * MIB)
    free_time, bounded_time = bench.compare(trace, trace, [free, bounded], READ_GZIP)
    same = read_answers(bench, trace, free) == read_answers(bench, trace, bounded)
    print(f"Within the budget it takes {bounded_time / free_time:.2f} times as long (target {MOST_SLOWING}), "
          f"with {'the same' if same else 'OTHER'} results.")
    bench.expect(bounded_time <= MOST_SLOWING * free_time, f"{bounded.name}: time")
    bench.expect(same, f"{bounded.name}: results")


def run_query(bench: Bench) -> None:
    trace = make_trace(bench, 1)
    query: Command = [bench.program, "query", "--quiet", trace, SUM_KERNELS]
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(bench.rounds):
        times["report,kernel-stats"].append(wall_time(bench.command(trace, Case("", ANSWERS))))
        wall_time([bench.program, "query", "--clear-cache"])
        times["first query"].append(wall_time(query))
        times["second query"].append(wall_time(query))
        times["diff"].append(wall_time([bench.program, "diff", "--quiet", trace, trace]))

    print()
    print_row(trace.name, "time", "ratio", "target")
    print_row("report,kernel-stats", f"{median(times['report,kernel-stats']):.2f} s", "1")
    for name, baseline, most in (("first query", "report,kernel-stats", MOST_FOR_FIRST_QUERY),
                                 ("second query", "first query", MOST_FOR_LATER),
                                 ("diff", "first query", MOST_FOR_LATER)):
        ratio = median(times[name]) / median(times[baseline])
        print_row(name, f"{median(times[name]):.2f} s", f"{ratio:.2f}", str(most), f"  of {baseline}")
        bench.expect(ratio <= most, f"{name}: time")


def run_stages(bench: Bench) -> None:
    """Each output runs alone, since stages that overlap slow each other. A stage on two cores shows 2."""
    trace = make_trace(bench, 1)
    print()
    print_row("--hooks", "time", "cores", "  the stages' shares of the time")
    for hook in EVERY_OUTPUT.split(","):
        command = [*bench.command(trace, Case("", ["--hooks", hook])), "--progress=json"]
        start, used = time.perf_counter(), sum(os.times()[2:4])
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        seconds, used = time.perf_counter() - start, sum(os.times()[2:4]) - used
        shares = [f"{event['stage']} {event['seconds'] / seconds:.0%}" for event in map(json.loads, lines)
                  if "stage" in event and event.get("seconds", 0) >= seconds / 100]
        print_row(hook, f"{seconds:.2f} s", f"{used / seconds:.1f}", "  " + ", ".join(shares))


def time_copies(bench: Bench, capture: Path, case: Case, copies: int) -> list[tuple[float, float]]:
    """Analyse a capture several times in a row and keep all results. Return each run's wall time and user time."""
    output = bench.fresh_output()
    output.mkdir()
    return [wall_and_user_time([bench.program, capture, "--quiet", "-o", output / str(copy), *case.arguments])
            for copy in range(copies)]


def compare_sizes(bench: Bench, captures: list[Path], sizes: list[int], case: Case) -> None:
    """`sizes` are the captures' sizes in any unit, rising.

    One small run ends before the kernel writes its results out. So each capture is analysed as often as makes up the
    largest, and all write the same amount. The largest may take a tenth longer than the copies of the smallest.
    """
    memory, written = [], []
    for capture in captures:
        memory.append(peak_memory(bench.command(capture, case)))
        written.append(total_size(bench.scratch / "output"))

    copies = [round(sizes[-1] / size) for size in sizes]
    firsts: list[list[float]] = [[] for _ in captures]
    times: list[list[float]] = [[] for _ in captures]
    user_times: list[list[float]] = [[] for _ in captures]
    for _ in range(bench.rounds):
        for index, capture in enumerate(captures):
            runs = time_copies(bench, capture, case, copies[index])
            firsts[index].append(runs[0][0])
            times[index].append(sum(wall for wall, _ in runs))
            user_times[index].append(sum(user for _, user in runs))
    bench.fresh_output()

    print()
    print_row(case.name, "one run", "memory", "written", "runs", "time", "user time")
    for index, capture in enumerate(captures):
        print_row(f"{total_size(capture) / MB:.0f} MB", f"{median(firsts[index]):.2f} s",
                  f"{memory[index] / MB:.0f} MB", f"{written[index] / MB:.0f} MB", str(copies[index]),
                  f"{median(times[index]):.2f} s", f"{median(user_times[index]):.2f} s")
    target = f"{captures[-1].name}, {case.name}"
    for name, measured in ("time", times), ("user time", user_times):
        growth = median(measured[-1]) / median(measured[0])
        print(f"The largest takes {growth:.2f} times the {name} of {copies[0]} runs of the smallest "
              f"(target {MOST_GROWTH}).")
        bench.expect(growth <= MOST_GROWTH, f"{target}: {name}")
    bench.expect(case.memory_mb is None or max(memory) / MB <= case.memory_mb, f"{target}: memory")


def run_large_trace(bench: Bench) -> None:
    sizes = sorted({1, bench.gigabytes})
    compare_sizes(bench, [make_trace(bench, size) for size in sizes], sizes, BOUNDED)


def run_tenfold(bench: Bench) -> None:
    steps = [50, 125, 500]
    captures = [bench.make_capture(BENCHMARK_CAPTURE.replace("--steps 50", f"--steps {count}")) for count in steps]
    for case in CASE, BOUNDED:
        compare_sizes(bench, captures, steps, case)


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


PARTS = {"gzip": run_gzip, "query": run_query, "stages": run_stages, "trace": run_large_trace,
         "ascend": run_tenfold, "timeline": run_past_4_gib}


def run(bench: Bench) -> None:
    for part in bench.parts or PARTS:
        PARTS[part](bench)
