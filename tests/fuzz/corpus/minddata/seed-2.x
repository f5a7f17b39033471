{"op_info":[{"children":[1],"metrics":null,"num_workers":1,"op_id":0,"op_type":"DataQueueOp"},{"children":[2],"metrics":{"output_queue":{"length":16,"size":[14,14]}},"num_workers":2,"op_id":1,"op_type":"BatchOp"},{"children":[3],"metrics":{"output_queue":{"length":16,"size":[13,10]}},"num_workers":8,"op_id":2,"op_type":"MapOp"},{"metrics":{"output_queue":{"length":16,"size":[15,13]}},"num_workers":4,"op_id":3,"op_type":"ImageFolderOp"}],"sampling_interval":1}
==next==
{"cpu_processor_num":192,"device_info":{"idle_utilization":[91,79],"io_utilization":[1,1],"sys_utilization":[2,2],"user_utilization":[6,6]},"op_info":[{"metrics":{"sys_utilization":[3,3],"user_utilization":[25,28]},"op_id":0},{"metrics":{"sys_utilization":[7,7],"user_utilization":[61,63]},"op_id":1},{"metrics":{"sys_utilization":[46,47],"user_utilization":[397,389]},"op_id":2},{"metrics":{"sys_utilization":[16,15],"user_utilization":[155,148]},"op_id":3}],"process_info":{"sys_utilization":[1,1],"user_utilization":[4,4]},"sampling_interval":1,"time_stamp":[25,26]}
==next==
0 1 1 0 26
0 2 1 1 26
0 0 1 1 26
1 16 1 13 26

==next==
0 0 1 5 100
1 64 1 3 101
