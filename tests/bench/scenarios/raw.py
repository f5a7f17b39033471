# SPDX-License-Identifier: Apache-2.0
"""Ascend without msprof: 100,000 operators with communication, and ten times as many.

msprof takes 10.4 times as long as Python's json.load of the timeline that it exports. Fifty times
its speed is thus 1/4.8 of that baseline, in processor time.
"""

import sys
from pathlib import Path
from statistics import median

from harness import MB, Bench, Case, print_row
from measure import peak_memory, processor_time, total_size

SOURCES = ["raw", "database"]
CAPTURE = "--seed 1 --kernels-per-step 2000 --activities npu --level 1 --no-memory --no-minddata"
BASELINE = "import json, sys; json.load(open(sys.argv[1], encoding='utf-8'))"
SPEEDUP, MEMORY_MB, MOST_GROWTH = 4.8, 200, 11


def make_profile(bench: Bench, steps: int, forms: list[str]) -> Path:
    return next(bench.make_capture(f"{CAPTURE} --steps {steps} --forms {','.join(forms)}").glob("PROF_*"))


def run(bench: Bench) -> None:
    # An export beside the timed input would be read too, for its tables and as a witness.
    profile, tenfold = make_profile(bench, 50, SOURCES), make_profile(bench, 500, SOURCES)
    timeline = next(make_profile(bench, 50, ["export", "raw"]).rglob("msprof_[0-9]*.json"))
    print(f"\n{total_size(profile / 'host') / MB + total_size(profile / 'device_0') / MB:.0f} MB of raw data, "
          f"timeline {total_size(timeline) / MB:.0f} MB", flush=True)
    print_row("", "processor", "ratio", "target", "memory", "target", "tenfold", "target")

    for source in SOURCES:
        case = Case(source, ["--set", f"msprof.source={source}"])
        # Sampling would slow a timed run, so memory has runs of its own. They also warm the cache.
        peak_memory(bench.command(tenfold, case))
        memory = peak_memory(bench.command(profile, case)) / MB
        rounds = [(processor_time([sys.executable, "-c", BASELINE, timeline]),
                   processor_time(bench.command(profile, case)),
                   processor_time(bench.command(tenfold, case))) for _ in range(bench.rounds)]
        baseline, once, ten_times = (median(times[i] for times in rounds) for i in range(3))

        print_row("baseline", f"{baseline:.2f} s", "1")
        print_row(source, f"{once:.2f} s", f"1/{baseline / once:.1f}", f"1/{SPEEDUP}", f"{memory:.0f} MB",
                  f"{MEMORY_MB} MB", f"{ten_times / once:.1f}", str(MOST_GROWTH))
        bench.expect(baseline >= SPEEDUP * once, f"{source}: time")
        bench.expect(memory <= MEMORY_MB, f"{source}: memory")
        bench.expect(ten_times <= MOST_GROWTH * once, f"{source}: ten times the input")
