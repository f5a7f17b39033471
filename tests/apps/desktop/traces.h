/* SPDX-License-Identifier: Apache-2.0 */
/* Small PyTorch traces with all that the views join. */
#pragma once

#include "support.h"

#define N_STEPS 4
#define N_SIDE_STREAMS 30
#define SOURCE_LINE "train.py(42): forward"
#define SLOW_OPERATOR "aten::slow"

/* Of the product's kernel. It has 451 characters. */
const char *get_long_name (void);

/* Each step has a product deep under Python frames, and then a gap during which the host runs
 * SLOW_OPERATOR. Many streams lie between the kernels and the host, and device 1 has one kernel. */
const char *write_trace (void);

/* Device 0 always runs "long". Device 1 waits for SLOW_OPERATOR between "early" and "late". */
const char *write_starved_trace (void);

/* A folder of two ranks. Rank 1's clock is RANK_CLOCK_NS ahead, and it computes longer. */
#define RANK_CLOCK_NS G_GINT64_CONSTANT (7000000000)
const char *write_job (void);

void add_join_tests (void);
