# SPDX-License-Identifier: Apache-2.0
"""The benchmark capture: MindSpore 2.5 on Ascend, 50 steps of 2,000 kernels."""

from harness import Bench, Case

CASES = [
    Case("three main files", ["--hooks", "trace-view,kernel-details,step-trace-time"], speedup=6, memory_mb=250),
    Case("--hooks mindspore", ["--hooks", "mindspore"], speedup=10, memory_mb=200),
    Case("stock pipeline", speedup=4, memory_mb=400),
]


def run(bench: Bench) -> None:
    capture = bench.benchmark_capture()
    timelines = list(capture.rglob("mindstudio_profiler_output/msprof_[0-9]*.json"))
    if len(timelines) != 1:
        raise OSError(f"{capture} should hold one msprof timeline, but holds {len(timelines)}")
    bench.compare(capture, timelines[0], CASES)
