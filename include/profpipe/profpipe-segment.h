/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib-object.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeSegment:
 *
 * The events of one source, stored as columns.
 *
 * An event is a row. It lies on a track (a thread or a stream), which belongs to a process. Names
 * are interned. Times are nanoseconds. A segment is frozen when it is added to a context, and any
 * number of threads may read it from then on.
 */
#define PROFPIPE_TYPE_SEGMENT (profpipe_segment_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeSegment, profpipe_segment, PROFPIPE, SEGMENT, GObject)

/**
 * PROFPIPE_NONE: (value 4294967295)
 *
 * Stands for no row, no track or no step.
 */
#define PROFPIPE_NONE ((guint32) 0xffffffffU)

/**
 * PROFPIPE_TIME_LIMIT: (value 4000000000000000000)
 *
 * No start, duration or end is further from 0 than this, so sums and differences of two are safe.
 */
#define PROFPIPE_TIME_LIMIT ((gint64) 4000000000000000000LL)

/**
 * ProfpipeKind:
 * @PROFPIPE_KIND_SLICE: something that lasts
 * @PROFPIPE_KIND_INSTANT: a moment
 * @PROFPIPE_KIND_COUNTER: a sample; its arguments hold the values
 * @PROFPIPE_KIND_ANCHOR: a moment that is not drawn; a link may begin there
 * @PROFPIPE_KIND_FLOW_START: the start of an arrow in a loaded trace
 * @PROFPIPE_KIND_FLOW_END: a step or the end of such an arrow
 * @PROFPIPE_KIND_METADATA: a loaded trace's description of a process or track; it has no time
 * @PROFPIPE_KIND_OTHER: any other record of a loaded trace; it is only passed on
 *
 * How an event is drawn.
 */
typedef enum {
  PROFPIPE_KIND_SLICE,
  PROFPIPE_KIND_INSTANT,
  PROFPIPE_KIND_COUNTER,
  PROFPIPE_KIND_ANCHOR,
  PROFPIPE_KIND_FLOW_START,
  PROFPIPE_KIND_FLOW_END,
  PROFPIPE_KIND_METADATA,
  PROFPIPE_KIND_OTHER,
} ProfpipeKind;

/**
 * ProfpipeRole:
 * @PROFPIPE_ROLE_OTHER: nothing that an analysis reads
 * @PROFPIPE_ROLE_STEP: a training step; the digits at the end of its name are its id
 * @PROFPIPE_ROLE_OPERATOR: a framework operator on the host
 * @PROFPIPE_ROLE_DATA: the training thread fetches a batch
 * @PROFPIPE_ROLE_RUNTIME: a call of the device's runtime
 * @PROFPIPE_ROLE_COMPUTE: a compute kernel
 * @PROFPIPE_ROLE_COMMUNICATION: a whole collective, send or receive on the device
 * @PROFPIPE_ROLE_WAIT: on a device, a wait for a stream or a peer; on the host, for the device
 * @PROFPIPE_ROLE_COPY: a memory copy on the device
 * @PROFPIPE_ROLE_ANNOTATION: a user's marker or range
 * @PROFPIPE_ROLE_COUNTER: a counter's sample
 * @PROFPIPE_ROLE_DERIVED: a row that restates others
 * @PROFPIPE_ROLE_FRAME: a call of a function in the user's language
 * @PROFPIPE_ROLE_TRANSFER: data on the move inside a communication operator
 *
 * What an event means, whoever recorded it. Analyses read roles, never names.
 */
typedef enum {
  PROFPIPE_ROLE_OTHER,
  PROFPIPE_ROLE_STEP,
  PROFPIPE_ROLE_OPERATOR,
  PROFPIPE_ROLE_DATA,
  PROFPIPE_ROLE_RUNTIME,
  PROFPIPE_ROLE_COMPUTE,
  PROFPIPE_ROLE_COMMUNICATION,
  PROFPIPE_ROLE_WAIT,
  PROFPIPE_ROLE_COPY,
  PROFPIPE_ROLE_ANNOTATION,
  PROFPIPE_ROLE_COUNTER,
  PROFPIPE_ROLE_DERIVED,
  PROFPIPE_ROLE_FRAME,
  PROFPIPE_ROLE_TRANSFER,
} ProfpipeRole;

/**
 * PROFPIPE_ROLE_BIT:
 * @role: a [enum@Profpipe.Role]
 *
 * The bit of a role in a set of roles.
 */
#define PROFPIPE_ROLE_BIT(role) (1U << (role))

/**
 * PROFPIPE_WORK_ROLES: (value 352)
 *
 * The roles that keep a device busy: compute, communication and copy.
 */
#define PROFPIPE_WORK_ROLES                                                                        \
  (PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION) |   \
   PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COPY))

/**
 * ProfpipeColumn:
 * @PROFPIPE_COLUMN_START: `gint64` nanoseconds
 * @PROFPIPE_COLUMN_DURATION: `gint64` nanoseconds, never negative
 * @PROFPIPE_COLUMN_NAME: a `guint32` string id
 * @PROFPIPE_COLUMN_CATEGORY: a `guint32` string id
 * @PROFPIPE_COLUMN_TRACK: a `guint32` track number
 * @PROFPIPE_COLUMN_KIND: a `guint8` [enum@Profpipe.Kind]
 * @PROFPIPE_COLUMN_ROLE: a `guint8` [enum@Profpipe.Role]
 *
 * The columns that every event has.
 */
typedef enum {
  PROFPIPE_COLUMN_START,
  PROFPIPE_COLUMN_DURATION,
  PROFPIPE_COLUMN_NAME,
  PROFPIPE_COLUMN_CATEGORY,
  PROFPIPE_COLUMN_TRACK,
  PROFPIPE_COLUMN_KIND,
  PROFPIPE_COLUMN_ROLE,
} ProfpipeColumn;

/**
 * ProfpipeField:
 * @PROFPIPE_FIELD_CORRELATION: a number that the two ends of a link share
 * @PROFPIPE_FIELD_BYTES: the size of a copy, a transfer or a collective; what a kernel or an
 *   operator reads and writes
 * @PROFPIPE_FIELD_PEER_RANK: the rank that a wait is for, or that a transfer goes to or comes from
 * @PROFPIPE_FIELD_GROUP: the string id of a collective's group
 * @PROFPIPE_FIELD_SEQUENCE: a collective's place in its group; the same on every rank
 * @PROFPIPE_FIELD_TRANSPORT: the string id of the kind of link that a transfer uses
 * @PROFPIPE_FIELD_OPERATOR_TYPE: a text: the kind of operator that a kernel carries out, such as
 *   `MatMulV2`, where its name does not say so
 * @PROFPIPE_FIELD_SHAPES: a text: a JSON list without blanks that has the dimensions of each
 *   argument in order, such as `[[8,16],[16,4],[]]`. An argument without dimensions is `[]`, and
 *   a list of tensors is a list of such lists
 * @PROFPIPE_FIELD_DATA_TYPES: a text: the type of each argument in order, parted by `;`. Tensors
 *   have `float64`, `float32`, `float16`, `bfloat16`, `float8_e4m3`, `float8_e5m2`, `int64`,
 *   `int32`, `int16`, `int8`, `uint8` or `bool`; anything else keeps its recorder's word
 * @PROFPIPE_FIELD_CALL_STACK: a text: a frame on each line, the innermost first
 * @PROFPIPE_FIELD_MODULE: a text: the path of the model's module, from the outermost, parted by `/`
 * @PROFPIPE_FIELD_PHASE: a text: `forward`, `backward`, `recompute` or `optimizer`; in serving,
 *   `prefill`, `decode` or `mixed`
 * @PROFPIPE_FIELD_FLOPS: the floating-point operations of one call, as its recorder counted them
 * @PROFPIPE_FIELD_ARGUMENTS: a text: the value of each argument in order, parted by `;` and without
 *   blanks, such as `;;[2,2];True`. That of a tensor is empty
 * @PROFPIPE_FIELD_STRIDES: a text in the form of the shapes: the strides, in elements
 * @PROFPIPE_FIELD_FORMATS: a text: how each argument is stored, parted by `;`. It is `tiled` where
 *   the last four dimensions are a matrix cut into tiles; anything else is its recorder's word
 * @PROFPIPE_FIELD_OUTPUT_SHAPES: a text in the form of the shapes: those of the results
 * @PROFPIPE_FIELD_OUTPUT_TYPES: a text in the form of the data types: those of the results
 * @PROFPIPE_FIELD_PRECISION: a text: the shorter type in which a kernel multiplies `float32`, such
 *   as `tfloat32`; or `float32`, if it leaves matrix units unused that have such a type
 * @PROFPIPE_FIELD_BLOCKS: a text: the number of blocks into which a kernel's work is cut
 * @PROFPIPE_FIELD_GRADIENT_NODE: a text that a range of the backward pass shares with the last
 *   operator of its process to have it, for which it finds the gradient
 * @PROFPIPE_FIELD_ATTENDED: a text on a serving step: the query-key pairs of one head, `;`, and the
 *   keys read, each summed over the requests
 *
 * What only some events have, in one form for all sources. A field lies on the event for which it
 * was recorded; [method@Profpipe.Walk.find_text] also looks at a kernel's operator. Texts go
 * through [method@Profpipe.Segment.set_text] and [method@Profpipe.Segment.get_text].
 */
typedef enum {
  PROFPIPE_FIELD_CORRELATION,
  PROFPIPE_FIELD_BYTES,
  PROFPIPE_FIELD_PEER_RANK,
  PROFPIPE_FIELD_GROUP,
  PROFPIPE_FIELD_SEQUENCE,
  PROFPIPE_FIELD_TRANSPORT,
  PROFPIPE_FIELD_OPERATOR_TYPE,
  PROFPIPE_FIELD_SHAPES,
  PROFPIPE_FIELD_DATA_TYPES,
  PROFPIPE_FIELD_CALL_STACK,
  PROFPIPE_FIELD_MODULE,
  PROFPIPE_FIELD_PHASE,
  PROFPIPE_FIELD_FLOPS,
  PROFPIPE_FIELD_ARGUMENTS,
  PROFPIPE_FIELD_STRIDES,
  PROFPIPE_FIELD_FORMATS,
  PROFPIPE_FIELD_OUTPUT_SHAPES,
  PROFPIPE_FIELD_OUTPUT_TYPES,
  PROFPIPE_FIELD_PRECISION,
  PROFPIPE_FIELD_BLOCKS,
  PROFPIPE_FIELD_GRADIENT_NODE,
  PROFPIPE_FIELD_ATTENDED,
} ProfpipeField;

/**
 * profpipe_segment_new:
 * @name: the source's name
 *
 * Makes an empty segment.
 *
 * Returns: (transfer full): the segment
 */
PROFPIPE_API ProfpipeSegment *profpipe_segment_new (const char *name);

/**
 * profpipe_segment_get_name:
 * @self: a segment
 *
 * Gets the source's name.
 *
 * Returns: the name
 */
PROFPIPE_API const char *profpipe_segment_get_name (ProfpipeSegment *self);

/**
 * profpipe_segment_set_attribute:
 * @self: a segment
 * @key: the fact's name
 * @value: its value
 *
 * Records a fact about the whole segment. Bundled stages read these:
 *
 * - `rank`, `world-size`: the process's place in its job, as integers
 * - `node`: the machine that it ran on
 * - `device-name.N`: the model of device N; see [method@Profpipe.Segment.set_device_fact]
 * - `thinned`: if set, most events were taken out, so the pauses between the rest mean nothing
 * - `quoted-times`: if set, `trace_view.json` has start times as strings, which no reader rounds
 * - `hidden-process`, `hidden-flows`: a process's name and a category of flows that it leaves out
 */
PROFPIPE_API void profpipe_segment_set_attribute (ProfpipeSegment *self, const char *key,
                                                  const char *value);

/**
 * profpipe_segment_add_unrecorded:
 * @self: a segment
 * @start: the first moment
 * @end: the moment after the last
 *
 * Says that the capture lacks what its devices did in some time. No pause that touches it counts as
 * idle.
 */
PROFPIPE_API void profpipe_segment_add_unrecorded (ProfpipeSegment *self, gint64 start, gint64 end);

/**
 * profpipe_segment_get_attribute:
 * @self: a segment
 * @key: the fact's name
 *
 * Gets a fact about the whole segment.
 *
 * Returns: (nullable): its value
 */
PROFPIPE_API const char *profpipe_segment_get_attribute (ProfpipeSegment *self, const char *key);

/**
 * profpipe_segment_intern:
 * @self: a segment
 * @text: any bytes; those that are not UTF-8 become U+FFFD
 * @length: the length of @text, or -1
 *
 * Stores a text once. Ids count up from 0, which is the empty text.
 *
 * Returns: the text's id
 */
PROFPIPE_API guint32 profpipe_segment_intern (ProfpipeSegment *self, const char *text,
                                              gssize length);

/**
 * profpipe_segment_get_n_strings:
 * @self: a segment
 *
 * Counts the interned texts, so that a question about names can be answered once per name.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_segment_get_n_strings (ProfpipeSegment *self);

/**
 * profpipe_segment_get_string:
 * @self: a segment
 * @id: a text's id
 *
 * Gets an interned text.
 *
 * Returns: UTF-8 that lives as long as @self
 */
PROFPIPE_API const char *profpipe_segment_get_string (ProfpipeSegment *self, guint32 id);

/**
 * profpipe_segment_add_event:
 * @self: a segment
 * @kind: how the event is drawn
 * @role: what it means
 * @track: from [method@Profpipe.Segment.add_track]
 * @name: from [method@Profpipe.Segment.intern]
 * @start: nanoseconds
 * @duration: nanoseconds
 *
 * Appends an event. Events may come in any order. One with a negative duration or a time past
 * [const@Profpipe.TIME_LIMIT] is refused; report that as damage. The setters of an event ignore
 * [const@Profpipe.NONE].
 *
 * Returns: its row, or [const@Profpipe.NONE] if it is refused
 */
PROFPIPE_API guint32 profpipe_segment_add_event (ProfpipeSegment *self, ProfpipeKind kind,
                                                 ProfpipeRole role, guint32 track, guint32 name,
                                                 gint64 start, gint64 duration);

/**
 * profpipe_segment_add_slice:
 * @self: a segment
 * @role: what the event means
 * @device: the number of the device that it ran on, or -1 for the host
 * @track: the name of its thread or stream
 * @name: its name
 * @start: nanoseconds
 * @duration: nanoseconds
 *
 * Appends an event that lasts, and makes its track if that is new. The host's tracks lie in a
 * process `Host`, and those of device N in `Device N`.
 *
 * [method@Profpipe.Segment.add_event] is faster, and offers other kinds and processes.
 *
 * Returns: its row, or [const@Profpipe.NONE] if its times are refused
 */
PROFPIPE_API guint32 profpipe_segment_add_slice (ProfpipeSegment *self, ProfpipeRole role,
                                                 int device, const char *track, const char *name,
                                                 gint64 start, gint64 duration);

/**
 * profpipe_segment_set_role:
 * @self: a segment
 * @row: an event
 * @role: what it means
 *
 * Gives an event its role.
 */
PROFPIPE_API void profpipe_segment_set_role (ProfpipeSegment *self, guint32 row, ProfpipeRole role);

/**
 * profpipe_segment_set_category:
 * @self: a segment
 * @row: an event
 * @category: from [method@Profpipe.Segment.intern]
 *
 * Sets the category that a trace viewer shows.
 */
PROFPIPE_API void profpipe_segment_set_category (ProfpipeSegment *self, guint32 row,
                                                 guint32 category);

/**
 * profpipe_segment_set_arguments:
 * @self: a segment
 * @row: an event that was not loaded from a trace
 * @json: (array length=length) (element-type guint8): a JSON object
 * @length: the length of @json, or -1
 *
 * Sets an event's arguments. Equal texts are stored once.
 *
 * Returns: whether @json is an object
 */
PROFPIPE_API gboolean profpipe_segment_set_arguments (ProfpipeSegment *self, guint32 row,
                                                      const char *json, gssize length);

/**
 * profpipe_segment_set_built_arguments: (skip)
 * @self: a segment
 * @row: an event that was not loaded from a trace
 * @json: a JSON object, whose texts are from [func@Profpipe.append_json_string]
 * @length: the length of @json
 *
 * As [method@Profpipe.Segment.set_arguments], for a parser that writes the JSON itself and gives
 * each event an id of its own. The text is copied, but neither checked nor shared.
 */
PROFPIPE_API void profpipe_segment_set_built_arguments (ProfpipeSegment *self, guint32 row,
                                                        const char *json, gsize length);

/**
 * ProfpipeForm: (skip)
 *
 * Arguments that many events share, but for a few integers. It lasts as long as its segment.
 */
typedef struct _ProfpipeForm ProfpipeForm;

/**
 * PROFPIPE_FORM_MOST_BLANKS:
 *
 * How many integers a form can take.
 */
#define PROFPIPE_FORM_MOST_BLANKS 4

/**
 * profpipe_segment_add_form: (skip)
 * @self: a segment
 * @json: a JSON object, whose texts are from [func@Profpipe.append_json_string]
 * @length: the length of @json
 *
 * Finds or adds a form. Its blanks are the first members whose value is `null`. The text is copied,
 * but not checked.
 *
 * Returns: the form
 */
PROFPIPE_API const ProfpipeForm *profpipe_segment_add_form (ProfpipeSegment *self, const char *json,
                                                            gsize length);

/**
 * profpipe_segment_fill_form: (skip)
 * @self: a segment
 * @row: an event that was not loaded from a trace
 * @form: a form of @self
 * @numbers: an integer for each blank
 * @n_numbers: how many they are
 *
 * Sets an event's arguments, in a fraction of the time and memory that their text would take.
 */
PROFPIPE_API void profpipe_segment_fill_form (ProfpipeSegment *self, guint32 row,
                                              const ProfpipeForm *form, const gint64 *numbers,
                                              gsize n_numbers);

/**
 * profpipe_segment_expect_events:
 * @self: a segment
 * @n_more: about how many events will be added
 *
 * Makes room at once, which is quicker than growing.
 */
PROFPIPE_API void profpipe_segment_expect_events (ProfpipeSegment *self, gsize n_more);

/**
 * profpipe_segment_set_field:
 * @self: a segment
 * @row: an event
 * @field: which number
 * @value: the number
 *
 * Gives an event an optional number. It is fastest in order of rows.
 */
PROFPIPE_API void profpipe_segment_set_field (ProfpipeSegment *self, guint32 row,
                                              ProfpipeField field, gint64 value);

/**
 * profpipe_segment_get_n_events:
 * @self: a segment
 *
 * Counts the rows.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_segment_get_n_events (ProfpipeSegment *self);

/**
 * profpipe_segment_get_event:
 * @self: a segment
 * @row: an event
 * @name: (out) (optional) (transfer none): its name
 * @kind: (out) (optional): how it is drawn
 * @role: (out) (optional): what it means
 * @track: (out) (optional): its track's number
 * @start: (out) (optional): nanoseconds
 * @duration: (out) (optional): nanoseconds
 *
 * Gets one event. For many, [method@Profpipe.Segment.get_column] is faster.
 */
PROFPIPE_API void profpipe_segment_get_event (ProfpipeSegment *self, guint32 row, const char **name,
                                              ProfpipeKind *kind, ProfpipeRole *role,
                                              guint32 *track, gint64 *start, gint64 *duration);

/**
 * profpipe_segment_get_column:
 * @self: a frozen segment
 * @column: which column
 *
 * Gets a whole column, in the machine's byte order, without copying it.
 *
 * Returns: (transfer full): the values
 */
PROFPIPE_API GBytes *profpipe_segment_get_column (ProfpipeSegment *self, ProfpipeColumn column);

/**
 * profpipe_segment_peek_column: (skip)
 * @self: a segment
 * @column: which column
 *
 * Gets a whole column as a C array of the type that [enum@Profpipe.Column] names.
 *
 * Returns: values that last until the next event is added
 */
PROFPIPE_API gconstpointer profpipe_segment_peek_column (ProfpipeSegment *self,
                                                         ProfpipeColumn column);

/**
 * profpipe_segment_get_field:
 * @self: a segment
 * @row: an event
 * @field: which number
 * @value: (out): the number
 *
 * Gets an event's optional number.
 *
 * Returns: whether the event has it
 */
PROFPIPE_API gboolean profpipe_segment_get_field (ProfpipeSegment *self, guint32 row,
                                                  ProfpipeField field, gint64 *value);

/**
 * profpipe_segment_peek_field: (skip)
 * @self: a segment
 * @field: which number
 * @rows: (out): the events that have it, in rising order
 * @values: (out): their numbers
 *
 * Gets an optional number of all events that have it.
 *
 * Returns: how many events do
 */
PROFPIPE_API gsize profpipe_segment_peek_field (ProfpipeSegment *self, ProfpipeField field,
                                                const guint32 **rows, const gint64 **values);

/**
 * profpipe_segment_get_arguments:
 * @self: a segment
 * @row: an event
 * @length: (out): the length of the text
 *
 * Gets an event's arguments.
 *
 * Returns: (nullable) (array length=length) (element-type guint8) (transfer none): a valid JSON
 *   object that does not end with a NUL, or %NULL
 */
PROFPIPE_API const char *profpipe_segment_get_arguments (ProfpipeSegment *self, guint32 row,
                                                         gsize *length);

/**
 * profpipe_segment_append_arguments: (skip)
 * @self: a segment
 * @row: an event
 * @out: the text to add to
 *
 * Appends what [method@Profpipe.Segment.get_arguments] gives, without making a text that lasts.
 *
 * Returns: whether the event has arguments
 */
PROFPIPE_API gboolean profpipe_segment_append_arguments (ProfpipeSegment *self, guint32 row,
                                                         GString *out);

/**
 * profpipe_segment_find_argument: (skip)
 * @self: a segment
 * @row: an event
 * @key: the argument's name
 * @length: (out): the length of the value
 *
 * Finds one argument, for profpipe_json_get_decimal() or profpipe_json_dup_text().
 *
 * Returns: (nullable): its JSON value
 */
PROFPIPE_API const char *profpipe_segment_find_argument (ProfpipeSegment *self, guint32 row,
                                                         const char *key, gsize *length);

/**
 * profpipe_segment_get_record: (skip)
 * @self: a segment
 * @row: an event
 * @length: (out): the length of the text
 *
 * Gets the whole text of an event that was loaded from a trace. Its arguments lie inside it.
 *
 * Returns: (nullable): a valid JSON object that does not end with a NUL; %NULL for other events
 */
PROFPIPE_API const char *profpipe_segment_get_record (ProfpipeSegment *self, guint32 row,
                                                      gsize *length);

/**
 * profpipe_segment_has_record:
 * @self: a segment
 * @row: an event
 *
 * Tells whether an event was loaded from a trace, without reading its record.
 *
 * Returns: whether it was
 */
PROFPIPE_API gboolean profpipe_segment_has_record (ProfpipeSegment *self, guint32 row);

/**
 * profpipe_segment_is_paired:
 * @self: a segment
 * @row: an event
 *
 * Tells whether an event was loaded from a record of the phase `B`, whose end is another record.
 *
 * Returns: whether it was
 */
PROFPIPE_API gboolean profpipe_segment_is_paired (ProfpipeSegment *self, guint32 row);

G_END_DECLS
