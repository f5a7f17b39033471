/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * profpipe_segment_set_text:
 * @self: a segment
 * @row: an event
 * @field: a field that holds a text
 * @text: (nullable): in the form that [enum@Profpipe.Field] gives; an empty one sets nothing
 * @length: the length of @text, or -1
 *
 * Gives an event a text field. Equal texts are stored once.
 */
PROFPIPE_API void profpipe_segment_set_text (ProfpipeSegment *self, guint32 row,
                                             ProfpipeField field, const char *text, gssize length);

/**
 * profpipe_segment_get_text:
 * @self: a segment
 * @row: an event
 * @field: a field that holds a text
 *
 * Gets an event's text field.
 *
 * Returns: (nullable): UTF-8 that lives as long as @self
 */
PROFPIPE_API const char *profpipe_segment_get_text (ProfpipeSegment *self, guint32 row,
                                                    ProfpipeField field);

/**
 * profpipe_segment_set_texts: (skip)
 * @self: a segment
 * @field: a field that holds text
 * @rows: some events
 * @ids: for each of them, an id from [method@Profpipe.Segment.intern]; 0 sets nothing
 * @n_rows: how many they are
 *
 * Does as [method@Profpipe.Segment.set_text], for many events at once.
 */
PROFPIPE_API void profpipe_segment_set_texts (ProfpipeSegment *self, ProfpipeField field,
                                              const guint32 *rows, const guint32 *ids,
                                              gsize n_rows);

/**
 * ProfpipeTextReader: (skip)
 * @segment: a segment
 * @row: an event
 * @field: the field that is asked for
 * @text: an empty string, which stays so if the event lacks the field
 *
 * Makes a text field from an event's arguments. Any thread may call it.
 */
typedef void (*ProfpipeTextReader) (ProfpipeSegment *segment, guint32 row, ProfpipeField field,
                                    GString *text);

/**
 * profpipe_segment_set_text_reader: (skip)
 * @self: a segment
 * @reader: makes the text fields that were not set
 *
 * Has text fields made when they are asked for, so that a run which reads none pays nothing.
 */
PROFPIPE_API void profpipe_segment_set_text_reader (ProfpipeSegment *self,
                                                    ProfpipeTextReader reader);

/**
 * profpipe_segment_tie_text: (skip)
 * @self: a segment
 * @field: a field that the reader makes
 * @key: the name of an argument, in plain ASCII; it must last. Or "" if no slice has the field
 *
 * Promises that a host's slice gets the field from this argument alone. The reader is then not
 * asked again for operators that share the argument.
 */
PROFPIPE_API void profpipe_segment_tie_text (ProfpipeSegment *self, ProfpipeField field,
                                             const char *key);

/**
 * profpipe_segment_may_have_stacks:
 * @self: a segment
 *
 * Tells whether it is worth asking the host's slices for %PROFPIPE_FIELD_CALL_STACK. The answer is
 * worked out once.
 *
 * Returns: %FALSE if none has one
 */
PROFPIPE_API gboolean profpipe_segment_may_have_stacks (ProfpipeSegment *self);

/**
 * ProfpipeDeviceFact:
 * @PROFPIPE_DEVICE_FACT_NAME: the model
 * @PROFPIPE_DEVICE_FACT_UNITS: the number of its multiprocessors, compute units or matrix cores
 * @PROFPIPE_DEVICE_FACT_CLOCK: their highest clock rate, in hertz
 * @PROFPIPE_DEVICE_FACT_MEMORY: its memory, in bytes
 * @PROFPIPE_DEVICE_FACT_ARCHITECTURE: its instruction set, such as `gfx942` or `sm_90`
 *
 * What a capture may tell of a device. Numbers are written as decimal integers.
 */
typedef enum {
  PROFPIPE_DEVICE_FACT_NAME,
  PROFPIPE_DEVICE_FACT_UNITS,
  PROFPIPE_DEVICE_FACT_CLOCK,
  PROFPIPE_DEVICE_FACT_MEMORY,
  PROFPIPE_DEVICE_FACT_ARCHITECTURE,
} ProfpipeDeviceFact;

/**
 * profpipe_segment_set_device_fact:
 * @self: a segment
 * @node: (nullable): the device's machine, or %NULL for any
 * @device: its number there
 * @fact: which fact
 * @value: the fact
 *
 * Records a fact about a device.
 */
PROFPIPE_API void profpipe_segment_set_device_fact (ProfpipeSegment *self, const char *node,
                                                    int device, ProfpipeDeviceFact fact,
                                                    const char *value);

/**
 * profpipe_segment_get_device_fact:
 * @self: a segment
 * @node: (nullable): the device's machine
 * @device: its number there
 * @fact: which fact
 *
 * Gets a fact about a device.
 *
 * Returns: (nullable): the fact
 */
PROFPIPE_API const char *profpipe_segment_get_device_fact (ProfpipeSegment *self, const char *node,
                                                           int device, ProfpipeDeviceFact fact);

G_END_DECLS
