# SPDX-License-Identifier: Apache-2.0
"""A rocprofv3 run of 300,000 kernels and their launch calls, as JSON and as CSV."""

import json
import random
from pathlib import Path

from harness import Bench, Case

KERNELS = 300_000
CSV_GAIN = 1.5  # over a release that read it on one thread
NAMES = [f"void library::kernel_{number}<{'float, ' * 20}int>(float*, int)" for number in range(100)]
KERNEL_HEADER = ("Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,Correlation_Id,"
                 "Start_Timestamp,End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count,"
                 "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z")
CALL_HEADER = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp"
READ_CSV = """import csv, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    with path.open(newline="") as source:
        for row in csv.reader(source):
            pass
"""


def make_record(number: int, start: int, end: int) -> dict[str, object]:
    return {"kind": 0, "operation": 0, "thread_id": 7, "correlation_id": {"internal": number, "external": 0},
            "start_timestamp": start, "end_timestamp": end}


def write_run(json_path: Path, csv_folder: Path) -> None:
    generator = random.Random(1)
    kernels, calls = [], []
    kernel_rows, call_rows = [KERNEL_HEADER], [CALL_HEADER]
    for number in range(1, KERNELS + 1):
        launch, kernel = 10**15 + number * 10_000, generator.randrange(len(NAMES))
        start, end, grid = launch + 2000, launch + generator.randrange(3000, 9000), 256 * (kernel + 1)
        calls.append(make_record(number, launch, launch + 1000))
        kernels.append(make_record(number, start, end) | {"stream_id": {"handle": 0}, "dispatch_info": {
            "agent_id": {"handle": 900}, "queue_id": {"handle": 1}, "kernel_id": kernel, "dispatch_id": number,
            "private_segment_size": 0, "group_segment_size": 0, "workgroup_size": {"x": 256, "y": 1, "z": 1},
            "grid_size": {"x": grid, "y": 1, "z": 1}}})
        call_rows.append(f'"HIP_RUNTIME_API","hipLaunchKernel",7,7,{number},{launch},{launch + 1000}')
        kernel_rows.append(f'"KERNEL_DISPATCH","Agent 2",1,0,7,{number},{kernel},"{NAMES[kernel]}",{number},'
                           f'{start},{end},0,0,8,0,16,256,1,1,{grid},1,1')

    json_path.write_text(json.dumps({"rocprofiler-sdk-tool": [{
        "metadata": {"pid": 7},
        "agents": [{"id": {"handle": 900}, "logical_node_id": 2, "name": "gfx942"}],
        "strings": {"buffer_records": [{"kind": "HIP_RUNTIME_API", "operations": ["hipLaunchKernel"]}]},
        "kernel_symbols": [{"kernel_id": place, "formatted_kernel_name": name} for place, name in enumerate(NAMES)],
        "buffer_records": {"kernel_dispatch": kernels, "hip_api": calls}}]}, separators=(",", ":")))
    csv_folder.mkdir()
    (csv_folder / "7_kernel_trace.csv").write_text("\n".join(kernel_rows) + "\n")
    (csv_folder / "7_hip_api_trace.csv").write_text("\n".join(call_rows) + "\n")


def run(bench: Bench) -> None:
    json_path, csv_folder = bench.scratch / "7_results.json", bench.scratch / "rocprofv3-csv"
    write_run(json_path, csv_folder)
    bench.compare(json_path, json_path, [Case("stock pipeline")])
    bench.compare(csv_folder, json_path, [Case("stock pipeline", gain=CSV_GAIN)])
    # A reader on one thread took 0.85 of this baseline's time; the target is 1.5 times as fast.
    reading = Case("kernel-stats", ["--hooks", "kernel-stats"], speedup=1.8, gain=CSV_GAIN)
    bench.compare(csv_folder, csv_folder, [reading], READ_CSV)
