/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "aql/packet.h"

/* It follows `Queue 0x.. a` or `A`, by version. */
#define ROCM_QUEUE_ERROR "borting with error :"

/* A line of the HIP runtime's log: `:LEVEL:FILE:LINE: MICROSECONDS us: WHO MESSAGE`. */
typedef struct {
  gint64 time;    /* nanoseconds */
  gint64 process; /* or -1 */
  guint64 thread; /* or 0 */
  const char *message;
} RocmLogLine;

/* Finds the first such line's start, which the program's own output may precede. @text ends with a
 * NUL, at or after @length. */
gboolean rocm_log_line_find (const char *text, gsize length, RocmLogLine *line);

/* Whether a message is, or begins, the description of a packet. */
gboolean rocm_log_may_hold_packet (const char *message);

/* Turns the description back into the packet's bytes. Returns the name
 * of a field that is missing, or NULL. */
const char *rocm_log_parse_packet (const char *description, RocmPacket *packet);
