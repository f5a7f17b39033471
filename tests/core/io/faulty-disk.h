/* SPDX-License-Identifier: Apache-2.0 */
/* Faults of the disk, for the core that is linked into this program. All fields are atomic. */
#pragma once

typedef struct {
  int most_written; /* by one writev(), of which every other is then interrupted; 0 for no limit */
  int write_back_error; /* the errno of sync_file_range(), or 0 */
  int n_write_backs_refused;
} FaultyDisk;

extern FaultyDisk faulty_disk;
