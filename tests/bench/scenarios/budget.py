# SPDX-License-Identifier: Apache-2.0
"""Captures that are large in other ways than their events, each within a small budget of memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import MB, Bench, Case, print_row
from measure import peak_memory, total_size

BUDGET_MIB = 96
KERNELS = 200_000
MANY = 500_000
SPACING_US = 50
COUNTERS = ("SQ_WAVES", "GRBM_GUI_ACTIVE", "SQ_ACTIVE_INST_VALU")
COUNTER_HEADER = ("Dispatch_Id,Agent_Id,Queue_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,"
                  "Start_Timestamp,End_Timestamp")
DISPATCH_HEADER = "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp"
OPERATOR_HEADER = ("Device_id,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Input Shapes,"
                   "aic_mac_ratio")
PACKET = ("SWq=0xa000, HWq=0xb000, id=1, Dispatch Header = 0xb02 (type=2, barrier=1, acquire=1, release=1), setup=3, "
          "grid=[64, 1, 1], workgroup=[64, 1, 1], private_seg_size=0, group_seg_size=0, kernel_obj=0x7f00, "
          "kernarg_address=0x7e00, completion_signal=0x0, correlation_id=0, rptr=3, wptr=4")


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


def write_dispatches(path: Path) -> Path:
    rows = (f"KERNEL_DISPATCH,1,1,{number},triton_poi_fused_{number},{number},{number * 1000},{number * 1000 + 700}\n"
            for number in range(1, MANY + 1))
    path.write_text(DISPATCH_HEADER + "\n" + "".join(rows))
    return path


def write_log(path: Path) -> Path:
    path.write_text("".join(f":4:rocvirtual.cpp :1083: {number} us: [pid:4 tid: 0x7f] {PACKET}\n"
                            for number in range(MANY)))
    return path


def write_export(capture: Path) -> Path:
    """An msprof export in which each operator has a name and shapes of its own, as in a static graph."""
    folder = capture / "mindstudio_profiler_output"
    folder.mkdir(parents=True)
    starts = range(1_000_000, 1_000_000 + MANY * SPACING_US, SPACING_US)
    rows = (f'0,2,MatMul-op{start},MatMul,AI_CORE,{start},20,"""{start},64;64,32""",0.5\n' for start in starts)
    (folder / "op_summary_1.csv").write_text(OPERATOR_HEADER + "\n" + "".join(rows))
    process = {"ph": "M", "name": "process_name", "pid": 5, "tid": 0, "args": {"name": "Ascend Hardware"}}
    tasks = ({"ph": "X", "name": f"MatMul-op{start}", "pid": 5, "tid": 2, "ts": start, "dur": 20,
              "args": {"Task Type": "AI_CORE"}} for start in starts)
    (folder / "msprof_1.json").write_text(json.dumps([process, *tasks]))
    return capture


def run(bench: Bench) -> None:
    folder = bench.scratch / "budget"
    folder.mkdir()
    case = Case(f"--memory {BUDGET_MIB}M", ["--memory", f"{BUDGET_MIB}M"])
    print()
    print_row(case.name, "input", "memory", "target")
    for name, capture in ((f"{KERNELS} steps", write_trace(folder / "steps.json", 1, 1)),
                          (f"{KERNELS} names, Kineto", write_trace(folder / "names.json", 10_000, KERNELS)),
                          (f"{MANY} names, ROCm", write_dispatches(folder / "2_kernel_trace.csv")),
                          (f"{MANY} names, Ascend", write_export(folder / "PROF_1")),
                          (f"{MANY} packets", write_log(folder / "hip.log")),
                          (f"{KERNELS} dispatches", write_counters(folder / "1_counter_collection.csv"))):
        memory = peak_memory(bench.command(capture, case))
        print_row(name, *(f"{size / MB:.0f} MB" for size in (total_size(capture), memory, BUDGET_MIB << 20)))
        bench.expect(memory <= BUDGET_MIB << 20, f"{name}: memory")
