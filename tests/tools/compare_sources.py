#!/usr/bin/env python3
"""Compare the results that two sources of one Ascend capture give, event by event and cell by cell.

Times may differ by a few nanoseconds, since msprof's clock passes through doubles. The exit status
is 1 if anything else differs.
"""

from __future__ import annotations

import argparse
import csv
import json
import sys
from collections import defaultdict
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, Iterator

FILES = "kernel_details.csv,step_trace_time.csv,communication.json,communication_matrix.json"
LAYERS = ("CANN", "Ascend Hardware", "Communication", "Overlap Analysis")
# msprof numbers connections anew in each export, and adds figures that follow from the others.
SKIPPED_ARGUMENTS = {"connection_id", "duration estimated(us)", "bandwidth(GB/s)", "relay", "retry", "whole"}
# msprof works these out from doubles of epoch time, which have steps of 0.25 us.
COARSE = ("Wait Time(us)", "Start Timestamp(us)")


def nanoseconds(value: Any) -> int:
    return round(Decimal(str(value)) * 1000)


def load_events(folder: Path) -> dict[tuple[str, ...], list[tuple[int, int, dict[str, Any]]]]:
    """The slices and the ends of launch arrows, by layer, row and name."""
    trace = json.loads((folder / "trace_view.json").read_text(), parse_float=Decimal)
    events = trace["traceEvents"] if isinstance(trace, dict) else trace
    layers = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    rows = {(e["pid"], e["tid"]): e["args"]["name"].split("(Model")[0]
            for e in events if e["name"] == "thread_name"}
    launches = {e["id"] for e in events if e["ph"] == "s" and e["cat"] == "HostToDevice"}
    found = defaultdict(list)
    for event in events:
        layer = layers.get(event["pid"], "").replace("HCCL", "Communication")
        if layer in LAYERS and (event["ph"] == "X" or event["ph"] == "f" and event["cat"] == "HostToDevice"):
            name = event["name"] if event["ph"] == "X" else "launch arrow"
            arguments = event.get("args", {}) if event["ph"] == "X" else {"whole": event["id"] in launches}
            found[layer, rows.get((event["pid"], event["tid"]), ""), name].append(
                (nanoseconds(event["ts"]), nanoseconds(event.get("dur", 0)), arguments))
    return {key: sorted(items, key=lambda item: item[:2]) for key, items in found.items()}


def compare_timelines(first: Path, second: Path, slack: int) -> Iterator[str]:
    ours, theirs = load_events(first), load_events(second)
    for key in sorted({*ours, *theirs}):
        left, right = ours.get(key, []), theirs.get(key, [])
        # msprof gives a direct launch only the end of its arrow, also where there is no call to
        # begin at, and what an MC2 kernel communicates no arrow at all.
        if key[2] == "launch arrow" and len(left) != len(right):
            right = left if "Aicpu" in key[1] else [item for item in right if item[2]["whole"]]
        if len(left) != len(right):
            yield f"{key}: {len(left)} events against {len(right)}"
            continue
        for one, other in zip(left, right):
            if abs(one[0] - other[0]) > slack or abs(one[1] - other[1]) > 3:
                yield f"{key}: at {one[:2]} against {other[:2]}"
            for name in one[2].keys() & other[2].keys() - SKIPPED_ARGUMENTS:
                if (str(other[2][name]) not in (str(one[2][name]), "-1")
                        and (key[2], name) != ("MEMCPY_ASYNC", "Task Type")):
                    yield f"{key}: {name} is {one[2][name]} against {other[2][name]}"


def is_near(name: str, one: Any, other: Any, slack: int) -> bool:
    try:
        left, right = Decimal(str(one).strip()), Decimal(str(other).strip())
    except InvalidOperation:
        return bool(one == other)
    if name.endswith(COARSE) or left > 10**15:
        return abs(left - right) <= Decimal(slack + 300 * name.endswith(COARSE)) / 1000
    # The rows of msprof's Overlap Analysis each lose up to a nanosecond.
    return abs(left - right) <= Decimal("0.05" if name == "Free" else "0.006") + abs(left) / 2000


def compare_tables(first: Path, second: Path, slack: int) -> Iterator[str]:
    left, right = (list(csv.DictReader(path.read_text().splitlines())) for path in (first, second))
    if len(left) != len(right):
        yield f"{first.name}: {len(left)} rows against {len(right)}"
        return
    for one, other in zip(left, right):
        for column in other:
            name = column if column in one else column.replace(" Dim", " Num")
            # Without a block count msprof gives times of 0, where they are unknown.
            if name.endswith("_time(us)") and one.get(name) == "N/A" and one.get("Block Num") == "0":
                continue
            if not is_near(name, one.get(name), other[column], slack):
                yield f"{first.name}: {name} is {one.get(name)} against {other[column]}"


def compare_values(place: str, one: Any, other: Any, slack: int) -> Iterator[str]:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in sorted({*one, *other}):
            yield from compare_values(f"{place}/{key}", one.get(key), other.get(key), slack)
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for left, right in zip(one, other):
            yield from compare_values(place, left, right, slack)
    elif place.endswith("_ns") and isinstance(one, int) and isinstance(other, int):
        if abs(one - other) > (slack if one > 10**18 else 10 + 2 * slack + one // 2000):
            yield f"{place}: {one} against {other}"
    elif not is_near(place, one, other, slack):
        yield f"{place}: {str(one)[:80]} against {str(other)[:80]}"


def load_summary(folder: Path) -> dict[str, Any]:
    summary = json.loads((folder / "summary.json").read_text())
    findings = [{"id": item["id"], "recoverable_ns": item["recoverable_ns"]} for item in summary.get("findings", [])]
    return {"devices": summary.get("devices"), "steps": summary.get("steps"), "findings": findings}


def compare(first: Path, second: Path, slack: int, files: list[str]) -> Iterator[str]:
    yield from compare_timelines(first, second, slack)
    yield from compare_values("summary.json", load_summary(first), load_summary(second), slack)
    for name in files:
        if not (second / name).exists():
            continue
        if not (first / name).exists():
            yield f"{name}: missing"
        elif name.endswith(".csv"):
            yield from compare_tables(first / name, second / name, slack)
        else:
            yield from compare_values(name, *(json.loads((f / name).read_text()) for f in (first, second)), slack)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=Path, help="a result folder")
    parser.add_argument("second", type=Path, help="the result folder of the export")
    parser.add_argument("--slack", type=int, default=2, help="nanoseconds by which a moment may differ (2)")
    parser.add_argument("--files", default=FILES, help=f"what to compare besides the timeline and summary ({FILES})")
    arguments = parser.parse_args()
    files = arguments.files.split(",")
    differences = list(dict.fromkeys(compare(arguments.first, arguments.second, arguments.slack, files)))
    print(*differences[:1000], sep="\n", end="\n" if differences else "")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
