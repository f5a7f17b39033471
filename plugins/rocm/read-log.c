/* SPDX-License-Identifier: Apache-2.0 */
/* The HIP runtime's log (AMD_LOG_LEVEL=4): its packets, API calls and errors. */
#include "log-errors.h"
#include "log-line.h"
#include "readers.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
  WIDEST_TERMINAL = 220, /* a whole dispatch line is longer */
  MOST_PACKET_LINES = 16,
  DEEPEST_CALL = 16,
};

typedef struct {
  guint32 name;
  gint64 start;
  char *arguments;
} OpenCall;

typedef struct {
  gint64 number;
  guint32 kernel_name; /* for its next dispatch */
  GArray *calls;       /* of OpenCall */
} Thread;

typedef struct {
  RocmRecording *recording;
  ProfpipeInput *input;
  gboolean wants_names_only;
  gsize wrap_width; /* at which a terminal broke the lines, or 0 */
  gsize offset, line_offset;
  gint64 line_number;
  GString *text; /* the current line */
  GHashTable *threads;
  guint32 reported_name; /* of the kernel in an error report */
  int culprit;           /* the packet in it, or -1 */
} Reader;

static void
open_call_clear (OpenCall *call)
{
  g_free (call->arguments);
}

static void
thread_free (Thread *thread)
{
  g_array_unref (thread->calls);
  g_free (thread);
}

static Thread *
find_thread (Reader *reader, const RocmLogLine *line)
{
  RocmKey key = { { line->process, (gint64) line->thread } };
  Thread *thread = g_hash_table_lookup (reader->threads, &key);

  if (thread == NULL) {
    /* The log has a thread's address, which viewers cannot take for an id. */
    thread = g_new0 (Thread, 1);
    thread->number = g_hash_table_size (reader->threads) + 1;
    thread->calls = g_array_new (FALSE, FALSE, sizeof (OpenCall));
    g_array_set_clear_func (thread->calls, (GDestroyNotify) open_call_clear);
    rocm_key_table_insert (reader->threads, &key, thread);
  }
  return thread;
}

/* In text copied from a terminal, many lines are exactly as long as the longest. */
static gsize
find_wrap_width (ProfpipeInput *input)
{
  gsize offset = 0, length, width = 0, count = 0;

  while (width <= WIDEST_TERMINAL && profpipe_input_next_line (input, &offset, &length) != NULL) {
    count = length > width ? 1 : count + (length == width);
    width = MAX (width, length);
  }
  return width <= WIDEST_TERMINAL && count >= 2 ? width : 0;
}

/* Takes out colours, whose escape is `^[` or nothing in pasted text, and a web page's spaces. */
static void
clean_text (char *text)
{
  char *out = text;

  for (const char *at = text; *at != '\0';) {
    const char *code = at + (*at == '\033' ? 1 : at[0] == '^' && at[1] == '[' ? 2 : 0);
    gsize n_digits = *code == '[' ? strspn (code + 1, G_CSET_DIGITS ";") : 0;

    if (n_digits > 0 && code[1 + n_digits] == 'm') {
      at = code + n_digits + 2;
    } else if (at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1]) {
      *out++ = ' ';
      at += 2;
    } else {
      *out++ = *at++;
    }
  }
  *out = '\0';
}

static void
append_line (Reader *reader, const char *line, gsize length)
{
  gsize from = reader->text->len;

  g_string_append_len (reader->text, line, (gssize) length);
  if (strpbrk (reader->text->str + from, "[" NO_BREAK_SPACE) != NULL)
    clean_text (reader->text->str + from);
  g_string_truncate (reader->text, from + strlen (reader->text->str + from));
}

/* Appends the next line, unless it begins a record of its own. */
static gboolean
join_line (Reader *reader, gsize *length)
{
  gsize offset = reader->offset;
  const char *next = profpipe_input_next_line (reader->input, &offset, length);
  RocmLogLine line;

  if (next == NULL || rocm_log_line_find (next, *length, &line) ||
      memmem (next, *length, "Kernel Name:", 12) != NULL ||
      memmem (next, *length, "VGPU=", 5) != NULL)
    return FALSE;
  append_line (reader, next, *length);
  reader->offset = offset;
  reader->line_number++;
  return TRUE;
}

static gboolean
next_line (Reader *reader, gint64 *number)
{
  gsize length;

  reader->line_offset = reader->offset;
  const char *line = profpipe_input_next_line (reader->input, &reader->offset, &length);
  if (line == NULL)
    return FALSE;
  *number = ++reader->line_number;
  g_string_truncate (reader->text, 0);
  append_line (reader, line, length);
  while (length > 0 && length == reader->wrap_width && join_line (reader, &length))
    ;
  return TRUE;
}

static gboolean
next_line_has_pointers (Reader *reader)
{
  gsize offset = reader->offset, length;
  const char *next = profpipe_input_next_line (reader->input, &offset, &length);

  return next != NULL && memmem (next, length, "ptr=", 4) != NULL &&
         memmem (next, length, "Header", 6) == NULL;
}

/* An error report, or a wrapped line, spreads one packet over several lines. */
static const char *
gather_packet (Reader *reader, gsize from, RocmPacket *packet)
{
  const RocmPacket blank = *packet;

  for (guint n_lines = 1;; n_lines++) {

    gsize length, joint = reader->text->len;

    *packet = blank;
    const char *missing = rocm_log_parse_packet (reader->text->str + from, packet);
    if ((missing == NULL && !next_line_has_pointers (reader)) || n_lines == MOST_PACKET_LINES ||
        !join_line (reader, &length))
      return missing;
    /* The comma keeps a line's first letters from passing for digits of the last number. */
    if (strstr (reader->text->str, "VGPU=") != NULL)
      g_string_insert_c (reader->text, (gssize) joint, ',');
  }
}

/* The runtime's error report repeats a packet that the log may already have. */
static int
find_repeated (GArray *packets, const RocmPacket *packet)
{
  for (guint i = packets->len; i-- > 0;) {
    const RocmPacket *known = &g_array_index (packets, RocmPacket, i);

    if (known->queue == packet->queue && (known->slot < 0 || known->slot == packet->slot) &&
        memcmp (known->bytes + 4, packet->bytes + 4, ROCM_KERNARG_OFFSET + 8 - 4) == 0)
      return (int) i;
  }
  return -1;
}

static void
learn_name (RocmRecording *recording, guint64 kernel_object, guint32 name)
{
  if (name != 0)
    rocm_key_table_insert (recording->kernel_names, &(RocmKey){ { (gint64) kernel_object } },
                           GUINT_TO_POINTER (name));
}

static gboolean
lacks_line_end (Reader *reader)
{
  gsize size;
  const char *data = profpipe_input_get_data (reader->input, &size);

  return reader->offset >= size && data[size - 1] != '\n' && data[size - 1] != '\r';
}

/* Half an address is an address too; but a version that prints pointers prints them after it. */
static gboolean
is_cut_in_last_value (Reader *reader, const RocmPacket *packet)
{
  GArray *packets = reader->recording->packets;

  if (packet->slot >= 0 || !lacks_line_end (reader))
    return FALSE;
  for (guint i = packets->len; i-- > 0;)
    if (g_array_index (packets, RocmPacket, i).bytes[0] == packet->bytes[0])
      return g_array_index (packets, RocmPacket, i).slot >= 0;
  return FALSE;
}

static void
take_packet (Reader *reader, const RocmLogLine *line, gint64 number)
{
  GArray *packets = reader->recording->packets;
  gboolean is_report = strstr (line->message, "VGPU=") != NULL;
  guint32 *name = is_report ? &reader->reported_name : &find_thread (reader, line)->kernel_name;
  RocmPacket packet = ROCM_BLANK_PACKET;

  packet.line = number;
  packet.time = line->time;
  packet.process = line->process;
  const char *missing =
      gather_packet (reader, (gsize) (line->message - reader->text->str), &packet);
  if (missing == NULL && is_cut_in_last_value (reader, &packet))
    missing = "completion_signal";
  if (missing != NULL) {
    /* Other messages begin with a queue's address too. */
    if (strcmp (missing, "Header") != 0 || lacks_line_end (reader))
      profpipe_input_report_damage (reader->input, reader->line_offset,
                                    "the packet has no whole `%s`; it is left out", missing);
    return;
  }

  if (rocm_packet_is_dispatch (packet.bytes)) {
    packet.kernel_name = *name;
    *name = 0;
    learn_name (reader->recording, profpipe_read_le (packet.bytes + ROCM_KERNEL_OBJECT_OFFSET, 8),
                packet.kernel_name);
  }
  if (reader->wants_names_only)
    return;
  if (is_report && (reader->culprit = find_repeated (packets, &packet)) >= 0)
    return;
  if (is_report)
    reader->culprit = (int) packets->len;
  g_array_append_val (packets, packet);
}

static void
end_call (Reader *reader, const RocmLogLine *line, guint32 name, const char *outcome)
{
  Thread *thread = find_thread (reader, line);

  for (guint i = thread->calls->len; i-- > 0;) {
    const OpenCall *open = &g_array_index (thread->calls, OpenCall, i);
    if (open->name != name)
      continue;

    g_autofree char *result = g_strndup (outcome, strcspn (outcome, " :"));
    RocmCall call = {
      .span = { open->start, MAX (line->time, open->start), 0, -1, line->process, thread->number },
      .name = name,
      .domain = rocm_recording_intern (reader->recording, "HIP_API"),
      .arguments = open->arguments,
      .result = result,
    };
    rocm_recording_add_call (reader->recording, &call);
    g_array_set_size (thread->calls, i);
    return;
  }
}

/* `hipX ( ARGUMENTS )`, and later `hipX: Returned hipSuccess : ...` */
static gboolean
take_call (Reader *reader, const RocmLogLine *line)
{
  const char *text = line->message + strspn (line->message, " ");
  gsize length = strspn (text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
  gboolean begins = g_str_has_prefix (text + length, " (");

  if (!g_str_has_prefix (text + strspn (text, "_"), "hip") ||
      (!begins && !g_str_has_prefix (text + length, ": Returned ")))
    return FALSE;

  guint32 name = profpipe_segment_intern (reader->recording->segment, text, (gssize) length);
  if (!begins) {
    end_call (reader, line, name, text + length + strlen (": Returned "));
    return TRUE;
  }

  /* Some functions log no return. */
  GArray *calls = find_thread (reader, line)->calls;
  OpenCall call = { name, line->time, g_strstrip (g_strdup (text + length)) };
  if (calls->len == DEEPEST_CALL)
    g_array_remove_index (calls, 0);
  g_array_append_val (calls, call);
  return TRUE;
}

static gboolean
take_name (Reader *reader, const char *message, const char *label, guint32 *name)
{
  const char *at = strstr (message, label);
  if (at == NULL)
    return FALSE;

  g_autofree char *text = g_strstrip (g_strdup (at + strlen (label)));
  *name = rocm_recording_intern (reader->recording, text);
  return TRUE;
}

/* `0x7f00 name`, in a list that a user has made. */
static void
take_listed_name (Reader *reader, const char *text)
{
  char *end;
  guint64 address = g_ascii_strtoull (text, &end, 16);
  guint32 name;

  if (end != text && (*end == ' ' || *end == '\t' || *end == ',') &&
      take_name (reader, end + 1, "", &name))
    learn_name (reader->recording, address, name);
}

static void
take_line (Reader *reader, gint64 number)
{
  RocmLogLine line;

  if (!rocm_log_line_find (reader->text->str, reader->text->len, &line))
    line = (RocmLogLine){ .time = -1, .process = -1, .message = reader->text->str };

  if (take_name (reader, line.message, "ShaderName :", &find_thread (reader, &line)->kernel_name) ||
      take_name (reader, line.message, "Kernel Name:", &reader->reported_name))
    return;
  if (rocm_log_may_hold_packet (line.message))
    take_packet (reader, &line, number);
  else if (reader->wants_names_only)
    take_listed_name (reader, reader->text->str);
  else if ((line.time < 0 || !take_call (reader, &line)) &&
           rocm_log_take_error (reader->recording, profpipe_input_get_path (reader->input), number,
                                line.time, line.message, reader->culprit))
    reader->culprit = -1;
}

static void
read_lines (RocmRecording *recording, ProfpipeInput *input, gboolean wants_names_only)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GHashTable) threads = rocm_key_table_new ((GDestroyNotify) thread_free);
  Reader reader = {
    .recording = recording,
    .input = input,
    .wants_names_only = wants_names_only,
    .wrap_width = wants_names_only ? 0 : find_wrap_width (input),
    .text = text,
    .threads = threads,
    .culprit = -1,
  };
  gint64 number;

  while (!g_cancellable_is_cancelled (recording->cancellable) && next_line (&reader, &number))
    take_line (&reader, number);
}

gboolean
rocm_read_log (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  read_lines (recording, input, FALSE);
  if (recording->packets->len == 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input),
                             "the log has no AQL packets; they need AMD_LOG_LEVEL=4, or 5 after "
                             "ROCm 7.0");
  return TRUE;
}

gboolean
rocm_read_kernel_names (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  read_lines (recording, input, TRUE);
  return TRUE;
}
