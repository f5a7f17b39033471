-- One step of torch_npu in the first schema: a product, a mixed kernel in its wrapper, a copy, an
-- all-reduce and an mstx range. Thread 7 queues, and thread 8 launches.
PRAGMA page_size = 512;
CREATE TABLE META_DATA (name, value);
INSERT INTO META_DATA VALUES ('SCHEMA_VERSION', '1.0.0'),
  ('parallel_group_info', '{"group_name_19": {"group_name": "dp", "global_ranks": [3, 5]}}');
CREATE TABLE RANK_DEVICE_MAP (rankId, deviceId);
INSERT INTO RANK_DEVICE_MAP VALUES (3, 1);
CREATE TABLE NPU_INFO (id, name);
INSERT INTO NPU_INFO VALUES (1, 'Ascend910B');
CREATE TABLE ENUM_HCCL_DATA_TYPE (id, name);
INSERT INTO ENUM_HCCL_DATA_TYPE VALUES (4, 'FP32');
CREATE TABLE ENUM_HCCL_LINK_TYPE (id, name);
INSERT INTO ENUM_HCCL_LINK_TYPE VALUES (5, 'HCCS_SW');
CREATE TABLE ENUM_HCCL_TRANSPORT_TYPE (id, name);
INSERT INTO ENUM_HCCL_TRANSPORT_TYPE VALUES (0, 'SDMA');
CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name);
INSERT INTO CANN_API VALUES (1012000, 1013000, 10000, 30064771080, 1, 0),
  (1022000, 1023000, 10000, 30064771080, 2, 0), (1032000, 1033000, 10000, 30064771080, 3, 0);
CREATE TABLE MSTX_EVENTS (startNs, endNs, message, globalTid, connectionId);
INSERT INTO MSTX_EVENTS VALUES (1001000, 1090000, 17, 30064771079, 4000000000);
CREATE TABLE TASK (startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType,
                   contextId, streamId, taskId, modelId);
INSERT INTO TASK VALUES
  (1030000, 1035000, 1, 2, 2, 7, 1, 0, 2, 11, 4294967295),
  (1015000, 1025000, 1, 1, 0, 7, 1, 4294967295, 2, 10, 4294967295),
  (1029000, 1036000, 1, 2, 1, 7, 1, 4294967295, 2, 11, 4294967295),
  (1037000, 1038000, 1, -1, 3, 7, 8, 4294967295, 2, 12, 4294967295),
  (1039000, 1061000, 1, 3, 4, 7, 4, 4294967295, 4, 1, 4294967295),
  (1040000, 1050000, 1, 3, 5, 7, 12, 0, 4, 1, 4294967295),
  (1050000, 1060000, 1, 3, 6, 7, 14, 1, 4, 1, 4294967295),
  (1014000, 1062000, 1, 4000000000, 7, 7, 18, 4294967295, 2, 9, 4294967295);
CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockDim, mixBlockDim, taskType, opType,
                                inputShapes, inputDataTypes);
INSERT INTO COMPUTE_TASK_INFO VALUES (2, 0, 20, 0, 4, 3, 5, 6), (7, 2, 24, 48, 19, 7, 20, 20);
CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value NUMERIC);
INSERT INTO TASK_PMU_INFO VALUES (0, 21, 9500), (0, 22, 0.7504), (0, 23, 0);
CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId, groupName, opId, dataType,
                               count, opType);
INSERT INTO COMMUNICATION_OP VALUES (9, 1040000, 1060000, 3, 10, 1, 4, 250, 11);
CREATE TABLE COMMUNICATION_TASK_INFO (globalTaskId, taskType, planeId, srcRank, dstRank,
                                      transportType, size, linkType, opId);
INSERT INTO COMMUNICATION_TASK_INFO VALUES (5, 13, 0, 0, 1, 2, 0, 65535, 1),
  (6, 15, 0, 0, 1, 0, 1000, 5, 1);
CREATE TABLE AICORE_FREQ (deviceId, timestampNs, freq);
INSERT INTO AICORE_FREQ VALUES (1, 1000000, 1800);
CREATE TABLE NPU_MEM (type, ddr, hbm, timestampNs, deviceId);
INSERT INTO NPU_MEM VALUES (16, 0, 4194304, 1000000, 1);
CREATE TABLE NPU_OP_MEM (operatorName, addr, type, size, timestampNs, totalAllocate, totalReserve,
                         deviceId);
INSERT INTO NPU_OP_MEM VALUES (2, 4096, 24, 1024, 1012000, 1024, 2048, 1);
CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid, connectionId, name, sequenceNumber,
                          fwdThreadId, inputDtypes, inputShapes, callchainId, type);
INSERT INTO PYTORCH_API VALUES
  (1000000, 1100000, 30064771079, NULL, 268435456, -1, 0, NULL, NULL, NULL, 50001),
  (1005000, 1010000, 30064771079, NULL, 268435457, 4, 0, 268435458, 268435459, 0, 50001),
  (1006000, 1007000, 30064771079, 0, 268435460, NULL, NULL, NULL, NULL, NULL, 50002),
  (1011000, 1014000, 30064771080, 1, 268435461, NULL, NULL, NULL, NULL, NULL, 50002),
  (1004000, 1011000, 30064771079, NULL, 268435462, NULL, NULL, NULL, NULL, NULL, 50003);
CREATE TABLE CONNECTION_IDS (id, connectionId);
INSERT INTO CONNECTION_IDS VALUES (0, 2), (1, 2);
CREATE TABLE PYTORCH_CALLCHAINS (id, stack, stackDepth);
INSERT INTO PYTORCH_CALLCHAINS VALUES (0, 268435463, 1), (0, 268435462, 0);
CREATE TABLE MEMORY_RECORD (component, timestamp, totalAllocated, totalReserved, totalActive,
                            streamPtr, deviceId);
INSERT INTO MEMORY_RECORD VALUES (536870912, 1005500, 1048576, 2097152, 1048576, 77, 1);
CREATE TABLE OP_MEMORY (name, size, allocationTime, releaseTime, duration, deviceId);
INSERT INTO OP_MEMORY VALUES (268435457, 512, 1005500, NULL, NULL, 1);
CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO STRING_IDS VALUES (0, 'launch'), (1, 'KERNEL_AICORE'), (2, 'mm'), (3, 'MatMul'),
  (4, 'AI_CORE'), (5, '"2,3;3,4"'), (6, 'FLOAT;FLOAT'), (7, 'Attention'), (8, 'MEMCPY_ASYNC'),
  (9, 'hcom_allReduce__128_0_1'), (10, 'group_name_19'), (11, 'hcom_allReduce_'),
  (12, 'Notify Wait'), (13, 'Notify_Wait'), (14, 'SDMA'), (15, 'Reduce_Inline'), (16, 'app'),
  (17, 'actor_update'), (18, 'MsTx'), (19, 'MIX_AIC'), (20, 'N/A'), (21, 'aic_total_time'),
  (22, 'aic_mac_ratio'), (23, 'aiv_mac_ratio'), (24, 'allocate'), (268435456, 'ProfilerStep#5'),
  (268435457, 'aten::mm'), (268435458, '2,3'), (268435459, 'float'), (268435460, 'Enqueue'),
  (268435461, 'Dequeue@mm'), (268435462, 'net.py(2): forward'), (268435463, 'train.py(9): main'),
  (536870912, 'PTA+GE');
