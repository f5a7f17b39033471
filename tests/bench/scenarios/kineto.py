# SPDX-License-Identifier: Apache-2.0
"""A PyTorch trace of 50 steps of 3,000 operators, each with a launch call and a kernel."""

import json
import random
from collections.abc import Iterator

from harness import Bench, Case

STEPS = 50
OPERATORS_PER_STEP = 3000
SPACING_US = 20
NAMES = [f"void at::native::kernel_{number}<{'float, ' * 10}int>(float*, int)" for number in range(100)]


def make_events(steps: int = STEPS) -> Iterator[dict[str, object]]:
    generator = random.Random(1)
    host = {"pid": 9, "tid": 9}
    device = {"pid": 0, "tid": 7}
    for number in range(steps * OPERATORS_PER_STEP):
        start = 4_000_000_000.125 + number * SPACING_US
        kernel = generator.randrange(len(NAMES))
        ids = {"External id": number, "correlation": number}
        if number % OPERATORS_PER_STEP == 0:
            yield {"ph": "X", "cat": "user_annotation", "name": f"ProfilerStep#{number // OPERATORS_PER_STEP}", **host,
                   "ts": start, "dur": OPERATORS_PER_STEP * SPACING_US - 1}
        yield {"ph": "X", "cat": "cpu_op", "name": f"aten::operator_{kernel}", **host, "ts": start + 1, "dur": 12.5,
               "args": {"External id": number, "Sequence number": number, "Input Dims": [[32, 1024], [1024]]}}
        yield {"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", **host, "ts": start + 4, "dur": 4.25,
               "args": ids}
        yield {"ph": "X", "cat": "kernel", "name": NAMES[kernel], **device, "ts": start + 10,
               "dur": generator.randrange(15_000, 20_000) / 1000,
               "args": {**ids, "device": 0, "stream": 7, "grid": [kernel + 1, 1, 1], "block": [256, 1, 1]}}
        yield {"ph": "s", "id": number, **host, "ts": start + 4, "cat": "ac2g", "name": "ac2g"}
        yield {"ph": "f", "id": number, **device, "ts": start + 10, "cat": "ac2g", "name": "ac2g", "bp": "e"}


def run(bench: Bench) -> None:
    trace = bench.scratch / "kineto.pt.trace.json"
    trace.write_text('{"schemaVersion": 1, "traceEvents": [\n' + ",\n".join(map(json.dumps, make_events())) + "\n]}\n")
    bench.compare(trace, trace, [Case("stock pipeline")])
