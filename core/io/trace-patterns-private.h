/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The patterns of arguments (see digests-private.h) that one scanner has met.
 *
 * A program repeats itself, so an event's name and the pattern before it mostly foretell its own.
 * Comparing the text with that guess takes a fraction of the time of scanning and hashing it. */

#include "io/digests-private.h"
#include "io/json-scan-private.h"

typedef struct ProfpipePatterns ProfpipePatterns;

ProfpipePatterns *profpipe_patterns_new (void);
void profpipe_patterns_free (ProfpipePatterns *self);

/* Whether they have grown so many that it is better to begin anew. */
gboolean profpipe_patterns_are_full (const ProfpipePatterns *self);

/* Scans the arguments of an event with this `name` in padded text, as profpipe_json_scan_value()
 * does, but with no exact word on a fault. */
const char *profpipe_patterns_scan (ProfpipePatterns *self, ProfpipeJsonScan *scan, const char *at,
                                    ProfpipeSpan name);

/* Returns the id of the `arguments` that were scanned last, which must not be lax. No pattern has
 * the id 0, which stands for no arguments. */
guint32 profpipe_patterns_take (ProfpipePatterns *self, ProfpipeSpan arguments);
const ProfpipeNumbers *profpipe_patterns_get_numbers (const ProfpipePatterns *self);

/* Returns the lasting form of a pattern. `digests` must be the same each time. */
const ProfpipePattern *profpipe_patterns_store (ProfpipePatterns *self, guint32 id,
                                                ProfpipeDigests *digests);
