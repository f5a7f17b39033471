# SPDX-License-Identifier: Apache-2.0
"""Captures that are large in other ways than their events, each within a small budget of memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import MB, Bench, Case, print_row
from measure import peak_memory, total_size

BUDGET_MIB = 96
KERNELS = 200_000
SPACING_US = 50
COUNTERS = ("SQ_WAVES", "GRBM_GUI_ACTIVE", "SQ_ACTIVE_INST_VALU")
COUNTER_HEADER = ("Dispatch_Id,Agent_Id,Queue_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,"
                  "Start_Timestamp,End_Timestamp")


def make_events(per_step: int, names: int) -> Iterator[dict[str, object]]:
    host = {"ph": "X", "pid": 9, "tid": 9}
    for number in range(KERNELS):
        start, ids = 1_000_000 + number * SPACING_US, {"correlation": number + 1}
        if number % per_step == 0:
            yield {**host, "cat": "user_annotation", "name": f"ProfilerStep#{number // per_step}", "ts": start,
                   "dur": per_step * SPACING_US - 1}
        yield {**host, "cat": "cpu_op", "name": f"operator_{number % names}", "ts": start + 1, "dur": 10}
        yield {**host, "cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": start + 2, "dur": 4, "args": ids}
        yield {"ph": "X", "pid": 0, "tid": 7, "cat": "kernel", "name": f"triton_poi_fused_{number % names}",
               "ts": start + 8, "dur": 20, "args": ids}


def write_trace(path: Path, per_step: int, names: int) -> Path:
    path.write_text('{"traceEvents": [' + ",\n".join(map(json.dumps, make_events(per_step, names))) + "]}")
    return path


def write_counters(path: Path) -> Path:
    rows = (f"{number},1,1,1024,kernel_{number % 50},256,{name},{number % 977},{number * 1000},{number * 1000 + 700}\n"
            for number in range(1, KERNELS + 1) for name in COUNTERS)
    path.write_text(COUNTER_HEADER + "\n" + "".join(rows))
    return path


def run(bench: Bench) -> None:
    folder = bench.scratch / "budget"
    folder.mkdir()
    case = Case(f"--memory {BUDGET_MIB}M", ["--memory", f"{BUDGET_MIB}M"])
    print()
    print_row(case.name, "input", "memory", "target")
    for name, capture in (("steps", write_trace(folder / "steps.json", 1, 1)),
                          ("distinct names", write_trace(folder / "names.json", 10_000, KERNELS)),
                          ("dispatches", write_counters(folder / "1_counter_collection.csv"))):
        memory = peak_memory(bench.command(capture, case))
        print_row(f"{KERNELS} {name}", *(f"{size / MB:.0f} MB" for size in (total_size(capture), memory,
                                                                            BUDGET_MIB << 20)))
        bench.expect(memory <= BUDGET_MIB << 20, f"many {name}: memory")
