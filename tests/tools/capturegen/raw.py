"""What CANN itself records on a 910B: the slices under PROF_*/host/data and device_N/data."""

from __future__ import annotations

import hashlib
import json
import struct
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from .model import ApiCall, Collective, Kernel, Step, Task
from .msprof import CUBE_UNITS, VECTOR_UNITS
from .options import GROUP, Options
from .timeline import COMM_STREAM, COMPUTE_STREAM, UNSET, app_memory_kb, sample_times

SLICE_BYTES = 2 * 2**20  # Slices end at this size, even within a record.
HOST_MAGIC, DEVICE_MAGIC = 0x5A5A, 0x6BD3
RUNTIME, COMMUNICATION, NODE, ACL = 5000, 5500, 10000, 20000
MEGAHERTZ, CUBE_CORES, VECTOR_CORES = 1800, 24, 48

CALL = struct.Struct("<HHIIIQQQ")
HEAD = struct.Struct("<HHIIIQ")
TRACK = struct.Struct("<HHHHQQ")
LOG = struct.Struct("<HHHHQBxH44x")
READING = struct.Struct("<HHHH8xBxHBB10xQ8x64sQQ")
TRANSFER = struct.Struct("<3Q6IQ2Id3Q5I")

# For each core: its number in node_basic_info, the runtime's task type, and that type's name.
CORES = {"AI_CORE": (0, 0, "KERNEL_AICORE"), "AI_CPU": (1, 1, "KERNEL_AICPU"),
         "AI_VECTOR_CORE": (2, 66, "KERNEL_AIVEC"), "MIX_AIC": (4, 108, "KERNEL_MIX_AIC"),
         "MIX_AIV": (5, 109, "KERNEL_MIX_AIV")}
FFTS_PLUS, FLIP = 52, 98
DATA_TYPES = {"FLOAT": 0, "FLOAT16": 1}
MODULES = ((3, 411_648), (7, 71_680), (33, 8_388_608))


@lru_cache(maxsize=None)
def tensor_payloads(kernel: Kernel, name: int) -> list[bytes]:
    shapes = [(0, shape) for shape in kernel.input_shapes.split(";")] + [(1, kernel.output_shape)]
    tensors = [struct.pack("<3I", direction, 2, DATA_TYPES[kernel.dtype])
               + b"".join(struct.pack("<I", int(size)) for size in shape.split(",") if size).ljust(32, b"\0")
               for direction, shape in shapes]
    return [struct.pack("<QI", name, len(tensors[at:at + 5])) + b"".join(tensors[at:at + 5])
            for at in range(0, len(tensors), 5)]


def counts(cube: bool, cycles: int, busy_ns: int) -> bytes:
    """The counters, in the order of the events that sample.json lists."""
    if cube:
        shares = [CUBE_UNITS["mac"], 0, *(CUBE_UNITS[unit] for unit in ("scalar", "mte1", "mte2", "fixpipe"))]
    else:
        shares = [VECTOR_UNITS["vec"], 0, VECTOR_UNITS["scalar"], 0, VECTOR_UNITS["mte2"], VECTOR_UNITS["mte3"]]
    return struct.pack("<8Q", *(round(cycles * share) for share in shares), 1000, busy_ns % 40)


class Slices:
    """One kind of record."""

    def __init__(self, stem: Path) -> None:
        self._stem, self._count, self._bytes = stem, 0, bytearray()

    def write(self, data: bytes) -> None:
        self._bytes += data
        if len(self._bytes) >= SLICE_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._bytes:
            size = Path(f"{self._stem}.slice_{self._count}").write_bytes(self._bytes[:SLICE_BYTES])
            Path(f"{self._stem}.slice_{self._count}.done").write_text(f"filesize:{size}\n")
            del self._bytes[:size]
            self._count += 1


class RawWriter:
    def __init__(self, folder: Path, options: Options, files: ExitStack) -> None:
        self._options, self._files = options, files
        self._host, self._device = folder / "host", folder / f"device_{options.device}"
        self._slices: dict[str, Slices] = {}
        self._hashes: dict[str, int] = {}
        self._types: dict[tuple[int, str], int] = {}
        self._batches = {COMPUTE_STREAM: 0, COMM_STREAM: 0}
        self._tasks_done = self._markers_done = 0
        self._describe()
        for _, number, name in (*CORES.values(), (0, FFTS_PLUS, "FFTS_PLUS"), (0, FLIP, "FLIP_TASK")):
            self._type(RUNTIME, name, number)
        self._write("unaging.additional.hash_dic", f"{GROUP}:{options.group_name}\n".encode())

    def add(self, step: Step) -> None:
        for call in step.calls:
            self._add_call(call)
        for task in step.tasks:
            self._tasks_done += 1
            if isinstance(task.operator.work, Kernel):
                self._add_kernel(task, task.operator.work)
            else:
                self._add_collective(task, task.operator.work)
        for marker in step.markers:
            self._markers_done += 1
            stamp = self._ticks(marker.time)
            self._record("additional.msproftx", 20500, marker.tid, stamp, struct.pack(
                "<H10xII20xQQQ12x156s", 1, self._options.pid, marker.tid, stamp, stamp, self._markers_done,
                marker.text.encode()))
        if self._options.memory:
            self._add_memory(step)

    def _describe(self) -> None:
        """Add what decoding needs to the files that write_msprof_metadata() has made."""
        options, number = self._options, self._options.device
        path = self._device / f"info.json.{number}"
        info = json.loads(path.read_text()) | {
            "version": "1.0", "platform_version": "5", "drvVersion": 467992,
            "DeviceInfo": [{"hwts_frequency": f"{options.tick_mhz:f}", "aic_frequency": str(MEGAHERTZ),
                            "aiv_frequency": str(MEGAHERTZ), "ai_core_num": CUBE_CORES, "aiv_num": VECTOR_CORES}]}
        path.write_text(json.dumps(info))
        log = (self._host / "host_start.log").read_text()
        (self._device / f"host_start.log.{number}").write_text(log.replace("[Host]", f"[Device{number}]"))
        (self._device / f"dev_start.log.{number}").write_text(
            f"clock_monotonic_raw: {options.origin_uptime_ns}\ncntvct: {options.origin_ticks}\n")
        sample = {"prof_level": f"level{min(options.level, 1)}", "ai_core_profiling_mode": "task-based",
                  "ai_core_metrics": "PipeUtilizationExct", "aiv_metrics": "PipeUtilization",
                  "ai_core_profiling_events": "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55",
                  "aiv_profiling_events": "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"}
        for folder, devices in ((self._host, 64), (self._device, number)):
            (folder / "data").mkdir()
            (folder / "sample.json").write_text(json.dumps(sample | {"devices": str(devices)}))

    def _write(self, kind: str, data: bytes) -> None:
        if kind not in self._slices:
            of_host = "aging." in kind
            stem = self._host / "data" / kind if of_host else self._device / "data" / f"{kind}.{self._options.device}"
            self._slices[kind] = Slices(stem)
            self._files.callback(self._slices[kind].flush)
        self._slices[kind].write(data)

    def _ticks(self, time: int) -> int:
        options = self._options
        return options.origin_ticks + int((time - options.origin_ns) * options.tick_mhz / 1000)

    def _hash(self, text: str) -> int:
        if text not in self._hashes:
            self._hashes[text] = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")
            self._write("unaging.additional.hash_dic", f"{self._hashes[text]}:{text}\n".encode())
        return self._hashes[text]

    def _type(self, level: int, name: str, number: int) -> int:
        if (level, name) not in self._types:
            self._types[level, name] = number
            self._write("unaging.additional.type_info_dic", f"{level}_{number}:{name}\n".encode())
        return self._types[level, name]

    def _record(self, kind: str, level: int, thread: int, stamp: int, payload: bytes) -> None:
        record = HEAD.pack(HOST_MAGIC, level, 0, thread, len(payload), stamp) + payload
        self._write(f"aging.{kind}", record.ljust(64 if kind.startswith("compact") else 256, b"\0"))

    def _add_call(self, call: ApiCall) -> None:
        layer, name = call.name.split("@")
        if layer == "AscendCL":
            level, item = ACL, 0
            kind = self._type(ACL, name, (5 if name.startswith("aclnn") else 3) << 16 | len(self._types))
        elif layer == "Node":
            level, kind, item = NODE, self._type(NODE, name, 5), self._hash(call.item)
        else:
            level, kind, item = COMMUNICATION, self._type(COMMUNICATION, "master", 65537), self._hash(call.item)
        self._write("aging.api_event.data", CALL.pack(HOST_MAGIC, level, kind, call.tid, 0, self._ticks(call.start),
                                                      self._ticks(call.end), item))

    def _queue(self, task: Task, stream: int, task_type: int, kernel: int) -> int:
        """Note the task on the host, after a flip if its id has wrapped. Return the host's stamp."""
        call, device = task.launch, self._options.device
        stamp = self._ticks((call.start + call.end) // 2)
        batch, task_id = divmod(self._tasks_done, 65536)
        while self._batches[stream] < batch:
            self._batches[stream] += 1
            self._record("compact.task_track", RUNTIME, call.tid, stamp - 1,
                         TRACK.pack(device, stream, 0, self._batches[stream], FLIP, 0))
            self._write("ts_track.data", struct.pack("<xBH4xQHH2xH16x", 14, 40, self._ticks(task.start) - 1, stream,
                                                     self._batches[stream], 0))
        self._record("compact.task_track", RUNTIME, call.tid, stamp,
                     TRACK.pack(device, stream, task_id, batch, task_type, kernel))
        return stamp

    def _log(self, stream: int, start: int, end: int, entry: int = 0, context: int | None = None) -> None:
        head, subtask = (entry << 10, 0) if context is None else (34, entry)
        ids = (DEVICE_MAGIC, stream, self._tasks_done % 65536)
        self._write("stars_soc.data", LOG.pack(head, *ids, self._ticks(start), subtask, context or 0)
                    + LOG.pack(head + 1, *ids, self._ticks(end), subtask, context or 0))

    def _add_kernel(self, task: Task, kernel: Kernel) -> None:
        core, task_type, _ = CORES[kernel.core]
        name, thread, end = self._hash(task.name), task.launch.tid, self._ticks(task.launch.end)
        cube, mixed = kernel.core in ("AI_CORE", "MIX_AIC"), kernel.core.startswith("MIX")
        blocks = 0 if kernel.core == "AI_CPU" else CUBE_CORES if cube else VECTOR_CORES
        subtask = (6 if cube else 7) if mixed else 0

        self._queue(task, COMPUTE_STREAM, task_type, name)
        self._log(COMPUTE_STREAM, task.start, task.end, int(kernel.core == "AI_CPU"))
        if mixed:
            self._record("additional.context_id_info", NODE, thread, end, struct.pack("<QII", name, 1, 0))
            self._log(COMPUTE_STREAM, task.start, task.end, subtask, 0)
        if self._options.level == 0:
            return
        self._record("compact.node_basic_info", NODE, thread, end, struct.pack(
            "<QIQHHI", name, core, self._hash(kernel.op_type), blocks, 2 * (mixed and cube), 0))
        for payload in tensor_payloads(kernel, name):
            self._record("additional.tensor_info", NODE, thread, end, payload)
        if not blocks:
            return

        busy = (task.end - task.start) * 94 // 100
        ids, stamps = (DEVICE_MAGIC, COMPUTE_STREAM, self._tasks_done % 65536), (self._ticks(task.start),
                                                                                 self._ticks(task.end))
        cycles, ffts = busy * blocks * 9 // 5, (4 if mixed else int(not cube)) << 5
        self._write("ffts_profile.data",
                    READING.pack(40, *ids, subtask, 0, 0, ffts, cycles, counts(cube, cycles, busy), *stamps))
        if mixed and cube:
            cycles = busy * 9 // 5
            self._write("ffts_profile.data", VECTOR_CORES * READING.pack(
                41, *ids, subtask, 0, 1, ffts, cycles, counts(False, cycles, busy), *stamps))

    def _add_collective(self, task: Task, work: Collective) -> None:
        options, call, name = self._options, task.launch, self._hash(task.launch.item)
        stamp, end = self._queue(task, COMM_STREAM, FFTS_PLUS, 0), self._ticks(call.end)
        complete, reduces = task.start + task.peer_wait, "reduce" in work.kind.lower()

        self._record("compact.hccl_op_info", NODE, call.tid, end,
                     struct.pack("<BBQQQ", 0, 4, self._hash("MESH-RING"), work.size_bytes // 4, int(GROUP)))
        self._record("additional.context_id_info", COMMUNICATION, call.tid, stamp, struct.pack("<Q3I", name, 2, 0, 1))
        self._log(COMM_STREAM, task.start, task.end)
        self._log(COMM_STREAM, task.start, complete - 100, 3, 0)
        self._log(COMM_STREAM, complete, task.end, 8, 1)
        if options.level == 0:
            return
        self._record("compact.node_basic_info", NODE, call.tid, end, struct.pack("<QIQII", name, 9, name, 0, 0))
        # Each has its name, notify id and size, and then its data type, link and transport.
        phases = (("Notify_Wait", 92, 0, (UNSET, UNSET, 2)),
                  ("Reduce_Inline" if reduces else "Memcpy", 2**64 - 1, work.size_bytes,
                   (4 if reduces else UNSET, 1, 0)))
        for context, (kind, notify, size, words) in enumerate(phases):
            self._record("additional.hccl_info", COMMUNICATION, call.tid, stamp, TRANSFER.pack(
                self._hash(kind), 0, int(GROUP), options.rank, (options.rank + 1) % options.world, options.world, 0, 0,
                context, notify, 0, 0, size / 19_300 + 0.02, 0, 0, size, UNSET, *words, UNSET))

    def _add_memory(self, step: Step) -> None:
        options = self._options
        for time in sample_times(step):
            since, used = (time - options.origin_ns) // 1000, int(app_memory_kb(time)) * 1024
            self._write("npu_mem.app", struct.pack("<II16xQ", since, 0, used))
            self._write("npu_mem.data", struct.pack("<II16xQ", since, 1, used + 3_407_872 * 1024))
            for module, reserved in MODULES:
                self._write("npu_module_mem.data", struct.pack("<I4xQQ", module, self._ticks(time), reserved * 1024))
            self._record("additional.task_memory_info", NODE, options.pid, self._ticks(time), struct.pack(
                "<QqQQQI", 0, 0, 0, 512 * 1024 * (1 + time % 9), 20_480 * 1024, options.device))
