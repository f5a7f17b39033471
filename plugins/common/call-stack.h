/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Appends an event's argument `Call stack` in the form of PROFPIPE_FIELD_CALL_STACK. It is quick
 * for an event without one, as the flame graph asks every host event. */
void call_stack_append (ProfpipeSegment *segment, guint32 row, GString *text);
