#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Measure profpipe beside a baseline, in one run. `./bootstrap bench` builds it and runs this.

Each file of scenarios/ has a function run(bench). The exit status is 1 if a target is missed.
"""

import argparse
import importlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Bench
from scenarios import scale

SCENARIOS = sorted(path.stem for path in (Path(__file__).parent / "scenarios").glob("[a-z]*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"{', '.join(SCENARIOS)} (default: all)")
    parser.add_argument("--build", type=Path, required=True, help="a release build; generated input is kept there")
    parser.add_argument("--capture", type=Path, help="use this copy of the benchmark capture")
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM", help="also time this earlier profpipe")
    parser.add_argument("--part", action="append", choices=scale.PARTS, help="of `scale`, run only this part")
    parser.add_argument("--gigabytes", type=int, default=10, help="the size of the large trace of `scale` (10)")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each command; the median counts (3)")
    arguments = parser.parse_args()
    for name in arguments.scenarios:
        if name not in SCENARIOS:
            parser.error(f"there is no scenario '{name}'")
    if min(arguments.rounds, arguments.gigabytes) < 1:
        parser.error("--rounds and --gigabytes must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    print(f"{platform.machine()}, {len(os.sched_getaffinity(0))} processors, load {os.getloadavg()[0]:.1f}, "
          f"Python {platform.python_version()}, warm cache, median of {arguments.rounds}")
    with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as scratch:
        bench = Bench(build, Path(scratch), arguments.rounds, arguments.capture, arguments.part,
                      arguments.gigabytes, arguments.earlier)
        os.environ["XDG_CACHE_HOME"] = str(bench.scratch / "cache")
        os.environ.pop("PROFPIPE_CACHE_SIZE", None)
        try:
            for name in arguments.scenarios or SCENARIOS:
                importlib.import_module(f"scenarios.{name}").run(bench)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
    for target in bench.missed:
        print(f"MISSED: {target}")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
