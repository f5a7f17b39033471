-- The summaries of one step with one all-reduce, whose packets have two sizes.
PRAGMA page_size = 512;
CREATE TABLE StepTraceTime (step TEXT, computing, communication_not_overlapped, overlapped,
  communication, free, stage, bubble, communication_not_overlapped_and_exclude_receive, preparing);
INSERT INTO StepTraceTime VALUES (5, 15, 20, 0, 20, 10, 45, 0, 20, 15);
CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, start_timestamp, elapse_time,
  transit_time, wait_time, synchronization_time, idle_time, step, type);
INSERT INTO CommAnalyzerTime VALUES
  ('hcom_allReduce__128_0_1', '128', 1040, 0.02, 0.01, 0.01, 0.01, 0, 'step5', 'collective');
CREATE TABLE CommAnalyzerBandwidth (hccl_op_name, group_name, transport_type, transit_size,
  transit_time, bandwidth, large_packet_ratio, package_size, count, total_duration, step, type);
INSERT INTO CommAnalyzerBandwidth VALUES
  ('hcom_allReduce__128_0_1', '128', 'HCCS', 3, 0.5, 6, 0, 1, 1, 0.25, 'step5', 'collective'),
  ('hcom_allReduce__128_0_1', '128', 'HCCS', 3, 0.5, 6, 0, 2, 1, 0.25, 'step5', 'collective');
CREATE TABLE CommAnalyzerMatrix (hccl_op_name, group_name, src_rank TEXT, dst_rank TEXT,
  transport_type, transit_size, transit_time, bandwidth, step, type, op_name);
INSERT INTO CommAnalyzerMatrix VALUES
  ('allreduce-total', '128', 0, 1, 'HCCS', 3, 0.5, 6, 'step5', 'collective', '');
