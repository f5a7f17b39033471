# SPDX-License-Identifier: Apache-2.0
"""The desktop timeline's frame time on the benchmark capture, beside that on the tiny demo capture."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from statistics import median

from harness import Bench, print_row

DEMO = Path(__file__).resolve().parents[3] / "data" / "demo"
# A thousand times the slices may cost this many times the demo's frame.
MOST_RATIO = 2.0

Frames = dict[str, dict[str, int]]


def measure(bench: Bench, program: Path, capture: Path) -> Frames:
    environment = dict(os.environ, GDK_BACKEND="x11", GSK_RENDERER="cairo", GTK_A11Y="none",
                       DBUS_SESSION_BUS_ADDRESS="disabled:", XDG_CACHE_HOME=str(bench.fresh_output()))
    output = subprocess.run(["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x900x24", str(program),
                             "--frame-times", str(capture)], env=environment, check=True, stdout=subprocess.PIPE).stdout
    return {frames["zoom"]: frames for frames in map(json.loads, output.splitlines())}


def median_ms(rounds: list[Frames], zoom: str, figure: str) -> float:
    return median(frames[zoom][figure] for frames in rounds) / 1000


def run(bench: Bench) -> None:
    program = bench.build / "apps" / "desktop" / "profpipe-desktop"
    if not program.exists() or shutil.which("xvfb-run") is None:
        print("\ndesktop: skipped; it needs GTK 4, libadwaita and xvfb-run, which ./bootstrap test installs")
        return

    small, large = [], []
    for _ in range(bench.rounds):
        small.append(measure(bench, program, DEMO))
        large.append(measure(bench, program, bench.benchmark_capture()))

    view = large[0]["full"]
    print(f"\nTimeline frames: {view['slices']} slices (demo: {small[0]['full']['slices']}), "
          f"{view['width']}x{view['height']} pixels, software rendering")
    print_row("zoom", "median", "95%", "demo", "ratio", "target")
    for zoom in large[0]:
        time, baseline = median_ms(large, zoom, "median_us"), median_ms(small, zoom, "median_us")
        print_row(zoom, f"{time:.1f} ms", f"{median_ms(large, zoom, 'p95_us'):.1f} ms", f"{baseline:.1f} ms",
                  f"{time / baseline:.2f}", f"{MOST_RATIO:g}")
        bench.expect(time <= MOST_RATIO * baseline, f"timeline at zoom '{zoom}': frame time")
