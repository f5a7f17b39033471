/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType profpipe_job_table_store_get_type (void);
GType profpipe_table_store_get_type (void);
GType profpipe_timeline_store_get_type (void);
