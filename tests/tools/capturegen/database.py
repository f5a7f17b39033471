"""msprof's database export, in schema 1.2.0. It holds what the text export holds."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from .model import Collective, Kernel, Step, Task
from .msprof import COUNTER_COLUMNS, CUBE_UNITS, VECTOR_UNITS, counter_cells, tensor_cells
from .options import Options
from .timeline import COMM_STREAM, COMPUTE_STREAM, UNSET, app_memory_kb, model_id, sample_times

TABLES = {
    "STRING_IDS": "id PRIMARY KEY, value",
    "META_DATA": "name, value",
    "NPU_INFO": "id, name",
    "CANN_API": "startNs, endNs, type, globalTid, connectionId, name",
    "MSTX_EVENTS": "startNs, endNs, eventType, message, globalTid, connectionId",
    "TASK": "startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType, contextId, streamId, "
            "taskId, modelId",
    "COMPUTE_TASK_INFO": "name, globalTaskId, blockNum, mixBlockNum, taskType, opType, opState, hf32Eligible, "
                         "inputShapes, inputDataTypes, inputFormats, outputShapes, outputDataTypes, outputFormats",
    "TASK_PMU_INFO": "globalTaskId, name, value NUMERIC",
    "COMMUNICATION_OP": "opName, startNs, endNs, connectionId, groupName, opId, dataType, algType, count, opType, "
                        "deviceId",
    "COMMUNICATION_TASK_INFO": "name, globalTaskId, taskType, planeId, groupName, notifyId, rdmaType, srcRank, "
                               "dstRank, transportType, size, dataType, linkType, opId, isMaster",
    "AICORE_FREQ": "deviceId, timestampNs, freq",
    "NPU_MEM": "type, ddr, hbm, timestampNs, deviceId",
    "ENUM_HCCL_DATA_TYPE": "id, name",
    "ENUM_HCCL_LINK_TYPE": "id, name",
    "ENUM_HCCL_TRANSPORT_TYPE": "id, name",
}
LEVELS = {"AscendCL": 20000, "Model": 15000, "Node": 10000, "Runtime": 5000, "Communication": 5500}
FP32, HCCS, SDMA, LOCAL, INVALID = 4, 1, 0, 2, 65535
# The database has nanoseconds, no use of the cubes, and zeros for two units that vector cores lack.
COUNTERS = [column.replace("aicore_time", "aic_total_time").replace("aiv_time", "aiv_total_time").replace("(us)", "")
            for column in COUNTER_COLUMNS[:-1]] + ["aiv_mac_time", "aiv_mac_ratio", "aiv_mte1_time", "aiv_mte1_ratio"]
SCALES = [1000 if name.endswith("_time") else 1 for name in COUNTERS]


class DatabaseWriter:
    def __init__(self, folder: Path, options: Options, files: ExitStack) -> None:
        self._options, self._model = options, model_id(options)
        self._database = files.enter_context(closing(sqlite3.connect(folder / f"msprof_{options.stamp[:14]}.db")))
        self._database.execute("PRAGMA synchronous = OFF")
        self._strings: dict[str, int] = {}
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._tasks = self._operators = 0
        self._counters = [self._id(name) for name in COUNTERS]
        self._rows["META_DATA"].append(("SCHEMA_VERSION", "1.2.0"))
        self._rows["NPU_INFO"].append((options.device, "Ascend910B"))
        self._rows["ENUM_HCCL_DATA_TYPE"] += [(FP32, "FP32"), (INVALID, "INVALID_TYPE")]
        self._rows["ENUM_HCCL_LINK_TYPE"] += [(HCCS, "HCCS"), (INVALID, "INVALID_TYPE")]
        self._rows["ENUM_HCCL_TRANSPORT_TYPE"] += [(SDMA, "SDMA"), (LOCAL, "LOCAL")]
        # The vendor's file has its strings last, so a cut takes them first.
        files.callback(self._finish)

    def add(self, step: Step) -> None:
        options, rows = self._options, self._rows
        for call in step.calls:
            layer, name = call.name.split("@")
            rows["CANN_API"].append((call.start, call.end, LEVELS[layer], options.pid << 32 | call.tid,
                                     call.connection, self._id(name)))
        for marker in step.markers:
            rows["MSTX_EVENTS"].append((marker.time, marker.time, 0, self._id(marker.text),
                                        options.pid << 32 | marker.tid, -1))
        for task in step.tasks:
            self._operators += 1
            if isinstance(task.operator.work, Kernel):
                self._add_kernel(task, task.operator.work)
            else:
                self._add_collective(task, task.operator.work)
        rows["AICORE_FREQ"].append((options.device, step.start, 1800))
        for time in sample_times(step) if options.memory else ():
            rows["NPU_MEM"].append((self._id("app"), 0, int(app_memory_kb(time)) * 1024, time, options.device))
        self._flush()

    def _finish(self) -> None:
        self._rows["STRING_IDS"] += [(number, text) for text, number in self._strings.items()]
        self._flush()
        self._database.commit()

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            if rows:
                self._database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({TABLES[table]})")
                self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
        self._rows.clear()

    def _id(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def _add_task(self, task: Task, kind: str, context: int, start: int, end: int) -> int:
        stream = COMPUTE_STREAM if isinstance(task.operator.work, Kernel) else COMM_STREAM
        self._tasks += 1
        self._rows["TASK"].append((start, end, self._options.device, task.launch.connection, self._tasks,
                                   self._options.pid, self._id(kind), context, stream, self._operators % 65536,
                                   self._model))
        return self._tasks

    def _add_kernel(self, task: Task, work: Kernel) -> None:
        cube, mixed = work.core in ("AI_CORE", "MIX_AIC"), work.core.startswith("MIX")
        if mixed:
            self._add_task(task, "KERNEL_MIX_AIC", UNSET, task.start, task.end)
        number = self._add_task(task, work.core, 0 if mixed else UNSET, task.start, task.end)
        detailed = self._options.level > 0
        counted = detailed and work.core != "AI_CPU"
        state = "static" if self._options.mode == "graph-o2" else "dynamic"
        texts = (work.core, work.op_type, state, "NO", *tensor_cells(work)) if detailed else ("N/A",) * 10
        blocks, busy = (24 if cube else 48) * counted, (task.end - task.start) * 94 // 100
        self._rows["COMPUTE_TASK_INFO"].append((self._id(task.name), number, blocks, 48 * (counted and mixed and cube),
                                                *map(self._id, texts)))
        if counted:
            values = [*counter_cells(CUBE_UNITS, busy if cube else 0, blocks),
                      *counter_cells(VECTOR_UNITS, busy if mixed or not cube else 0, 48), 0, 0, 0, 0]
            self._rows["TASK_PMU_INFO"] += [(number, name, value * scale)  # type: ignore[operator]
                                            for name, value, scale in zip(self._counters, values, SCALES)]

    def _add_collective(self, task: Task, work: Collective) -> None:
        options, name, group = self._options, self._id(task.name), self._id(self._options.group_name)
        self._rows["COMMUNICATION_OP"].append((
            name, task.start, task.end, task.launch.connection, group, self._operators, FP32, self._id("MESH-RING"),
            work.size_bytes // 4, self._id(f"hcom_{work.kind}_"), options.device))
        self._add_task(task, "AI_CORE", UNSET, task.start, task.end)

        complete = task.start + task.peer_wait
        copy = "Reduce_Inline" if "reduce" in work.kind.lower() else "Memcpy"
        phases = (("Notify_Wait", "Notify Wait", task.start, complete - 100, 0),
                  (copy, "SDMA", complete, task.end, work.size_bytes))
        for context, (kind, hardware_kind, start, end, size) in enumerate(phases):
            number = self._add_task(task, hardware_kind, context, start, end)
            self._rows["COMMUNICATION_TASK_INFO"].append((
                name, number, self._id(kind if options.level > 0 else "N/A"), 0, group, 2**63 - 1 if size else 92,
                INVALID, options.rank, (options.rank + 1) % options.world, SDMA if size else LOCAL, size,
                FP32 if kind == "Reduce_Inline" else INVALID, HCCS if size else INVALID, self._operators, 1))
