/* SPDX-License-Identifier: Apache-2.0 */
/* Samples of the memory's and the links' bandwidth, as counters and as msprof's hbm and hccs. */
#pragma once

#include "builder.h"

typedef struct _AscendBandwidths AscendBandwidths;

AscendBandwidths *ascend_builder_get_bandwidths (AscendBuilder *self);

/* Rates are in MB/s. Each returns FALSE for an impossible time or number of a stack. */
gboolean ascend_bandwidths_add_hbm (AscendBandwidths *self, int device, gint64 stack,
                                    gboolean is_write, gint64 time, double rate);
gboolean ascend_bandwidths_add_hccs (AscendBandwidths *self, int device, gint64 time, double sent,
                                     double received);

/* For the builder. The last adds the tables. */
AscendBandwidths *ascend_bandwidths_new (AscendBuilder *builder);
void ascend_bandwidths_free (AscendBandwidths *self);
void ascend_bandwidths_finish (AscendBandwidths *self);

#define ASCEND_HBM_STACKS 32
