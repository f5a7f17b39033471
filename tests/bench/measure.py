# SPDX-License-Identifier: Apache-2.0
"""Wall time, peak private memory and the I/O floor."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]

BLOCK = 1 << 20
SAMPLE_INTERVAL_S = 0.002


def wall_time(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def processor_time(command: Command) -> float:
    """Return the user and system time of the command and of all that it waits for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def wall_and_user_time(command: Command) -> tuple[float, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_time(command), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before.ru_utime


def session_memory(session: int) -> int:
    total = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if os.getsid(int(pid)) == session:
                match = re.search(rb"^RssAnon:\s*(\d+) kB", Path("/proc", pid, "status").read_bytes(), re.MULTILINE)
                total += int(match[1]) * 1024 if match else 0
        except OSError:
            pass  # The process has ended since it was listed.
    return total


def peak_memory(command: Command) -> int:
    """Return the peak of RssAnon in bytes, summed over the command and all that it starts."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            while process.poll() is None:
                peak = max(peak, session_memory(process.pid))
                time.sleep(SAMPLE_INTERVAL_S)
        finally:
            process.terminate()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def list_files(path: Path) -> list[Path]:
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]


def total_size(path: Path) -> int:
    return sum(file.stat().st_size for file in list_files(path))


def io_floor(source: Path, size: int, scratch: Path) -> float:
    """Return the time that one thread takes to read all of `source` and write `size` zeros."""
    files = list_files(source)
    target = scratch / "zeros"
    buffer = bytearray(BLOCK)
    zeros = memoryview(bytes(BLOCK))
    start = time.perf_counter()
    for file in files:
        with file.open("rb", buffering=0) as reader:
            while reader.readinto(buffer):
                pass
    with target.open("wb") as writer:
        for offset in range(0, size, BLOCK):
            writer.write(zeros[:size - offset])
    elapsed = time.perf_counter() - start
    target.unlink()
    return elapsed
