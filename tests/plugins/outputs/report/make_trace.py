#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Write a small PyTorch trace with modules, shapes, deep stacks and a backward pass.

    make_trace.py FILE DEVICES STEPS

In each step the host stalls in aten::nonzero, for longer on each further device.
"""
import json
import sys

START = 1736413971000000
LONG_NAME = "void gemm<" + ", ".join(f"Tile<{i}, float>" for i in range(30)) + ">(Left const*)"
SHAPES = {"Input Dims": [[4096, 2048], [2048, 4096]], "Input type": ["c10::BFloat16"] * 2}
events = []


def add(category, name, place, start, length, args=None):
    events.append({"ph": "X", "cat": category, "name": name, "pid": place[0], "tid": place[1],
                   "ts": START + start, "dur": length, "args": args or {}})


def launch(device, thread, operator, kernel, start, length, args):
    number = len(events)
    add("cpu_op", operator, thread, start, 20, {"External id": number, **args})
    add("cuda_runtime", "hipLaunchKernel", thread, start + 5, 10,
        {"External id": number, "correlation": number})
    add("kernel", kernel, (device, 7), start + 25, length,
        {"External id": number, "correlation": number, "device": device, "stream": 7})


def add_step(device, step):
    main, autograd = (900 + device, 857610 + device), (900 + device, 857710 + device)
    start, stall = step * 8000, 5200 + 500 * device + 10 * step
    add("user_annotation", f"ProfilerStep#{step + 1}", main, start, 8000)
    for depth in range(25):
        add("python_function", f"train.py({depth + 1}): level", main, start + depth, 7900 - 2 * depth)
    add("python_function", "nn.Module: Net_0", main, start + 50, 1500)
    for layer in range(2):
        begin = start + 100 + 500 * layer
        add("python_function", f"nn.Module: Linear_{layer}", main, begin, 100)
        add("python_function", f"model.py({40 + layer}): forward", main, begin + 5, 90)
        launch(device, main, "aten::mm", LONG_NAME, begin + 10, 490 - 100 * device - layer,
               {**SHAPES, "Sequence number": 2 * step + layer})
    add("cpu_op", "aten::nonzero", main, start + 1600, stall)
    begin = start + 1620 + stall
    add("cpu_op", "autograd::engine::evaluate_function: MmBackward0", autograd, begin, 60,
        {"Sequence number": 2 * step + 1})
    launch(device, autograd, "aten::add", f"gradient_{device}", begin + 10, 300,
           {"Input Dims": [[4096, 4096]] * 2, "Input type": ["float"] * 2})


devices = range(int(sys.argv[2]))
for each in devices:
    for number in range(int(sys.argv[3])):
        add_step(each, number)
with open(sys.argv[1], "w", encoding="utf-8") as file:
    json.dump({"deviceProperties": [{"id": each, "name": "AMD Instinct MI300X"} for each in devices],
               "traceEvents": events}, file)
