# SPDX-License-Identifier: Apache-2.0
"""Jobs of 128 and 1,024 small ranks: time in proportion to their number, and the cluster step's memory."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from harness import MB, TOOLS, Bench, Case, print_row
from measure import peak_memory, wall_time

SIZES = (128, 1024)
OPTIONS = "--steps 3 --kernels-per-step 24 --plant slow-rank --slow-rank 77"
MOST_GROWTH = 1.3  # of the time per rank
MOST_MEMORY_MB = 500


def make_job(bench: Bench, size: int) -> Path:
    folder = bench.build / "bench-input" / f"cluster_{size}"
    if not folder.exists():
        print(f"Generating {folder}", flush=True)
        unfinished = bench.scratch / "unfinished"
        subprocess.run([sys.executable, TOOLS / "make_cluster.py", unfinished, "--world", str(size), *OPTIONS.split()],
                       check=True)
        folder.parent.mkdir(exist_ok=True)
        unfinished.rename(folder)
    return folder


def compare_with_earlier(bench: Bench, job: Path, size: int) -> None:
    first, rerun = Case(f"{size} ranks"), Case(f"a rerun of {size} ranks")
    bench.compare_with_earlier(first, lambda program: [program, *bench.command(job, first)[1:]], turns=1)
    bench.compare_with_earlier(rerun, lambda program: [
        program, job, "--quiet", "-o", bench.scratch / f"rerun-{size}-{program == bench.program}"])


def run(bench: Bench) -> None:
    jobs = [make_job(bench, size) for size in SIZES]
    per_rank = []
    print("\nClusters; a rerun skips every rank, so it is the search, the stamps and the cluster step")
    print_row("", "time", "per rank", "rerun", "memory", "target")
    for size, job in zip(SIZES, jobs):
        taken = []
        for _ in range(bench.rounds):
            command = bench.command(job, Case("cluster"))
            taken.append(wall_time(command))
        rerun, memory = wall_time(command), peak_memory(command) / MB
        per_rank.append(median(taken) / size)
        print_row(f"{size} ranks", f"{median(taken):.2f} s", f"{per_rank[-1] * 1000:.1f} ms", f"{rerun:.2f} s",
                  f"{memory:.0f} MB", f"{MOST_MEMORY_MB} MB")

        summary = json.loads((bench.scratch / "output" / "cluster_analysis_output" / "summary.json").read_bytes())
        blamed = [finding["evidence"].get("rank") for finding in summary["findings"][:1]]
        bench.expect(blamed == [77], f"{size} ranks: the slow rank")
        bench.expect(memory <= MOST_MEMORY_MB, f"{size} ranks: the cluster step's memory")
        compare_with_earlier(bench, job, size)
    growth = per_rank[-1] / per_rank[0]
    print(f"The time per rank grows {growth:.2f} times; the target is at most {MOST_GROWTH}")
    bench.expect(growth <= MOST_GROWTH, "clusters: time in proportion to the ranks")
