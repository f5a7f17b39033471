/* SPDX-License-Identifier: Apache-2.0 */
/* The HIP runtime's log (AMD_LOG_LEVEL=4): its packets, API calls and errors. */
#include "log-errors.h"
#include "log-line.h"
#include "log-text.h"
#include "readers/readers.h"

enum {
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
  RocmLogText *text;
  gboolean wants_names_only;
  GHashTable *threads;
  guint32 reported_name; /* of the kernel in an error report */
  int culprit;           /* the packet in it, or -1 */
  gboolean is_cut;       /* inside a packet, which has been reported */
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

static gboolean
next_line_has_pointers (Reader *reader)
{
  gsize offset = reader->text->offset, length;
  const char *next = profpipe_input_next_line (reader->text->input, &offset, &length);

  return next != NULL && memmem (next, length, "ptr=", 4) != NULL &&
         memmem (next, length, "Header", 6) == NULL;
}

/* An error report, or a wrapped line, spreads one packet over several lines. */
static const char *
gather_packet (Reader *reader, gsize from, RocmPacket *packet)
{
  const RocmPacket blank = *packet;

  for (guint n_lines = 1;; n_lines++) {
    gsize joint = reader->text->line->len;

    *packet = blank;
    const char *missing = rocm_log_parse_packet (reader->text->line->str + from, packet);
    if ((missing == NULL && !next_line_has_pointers (reader)) || n_lines == MOST_PACKET_LINES ||
        !rocm_log_text_join (reader->text))
      return missing;
    /* The comma keeps a line's first letters from passing for digits of the last number. */
    if (strstr (reader->text->line->str, "VGPU=") != NULL)
      g_string_insert_c (reader->text->line, (gssize) joint, ',');
  }
}

/* The runtime's error report repeats a packet that the log may already have. */
static int
find_repeated (const RocmRecording *recording, const RocmPacket *packet)
{
  for (guint i = recording->n_packets; i-- > 0;) {
    const RocmPacket *known = &recording->packets[i];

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
    *rocm_key_list_place (&recording->kernel_names, (gint64) kernel_object, 0) = name;
}

/* Half an address is an address too; but a version that prints pointers prints them after it. */
static gboolean
is_cut_in_last_value (Reader *reader, const RocmPacket *packet)
{
  RocmRecording *recording = reader->recording;

  if (packet->slot >= 0 || !rocm_log_text_lacks_line_end (reader->text))
    return FALSE;
  for (guint i = recording->n_packets; i-- > 0;)
    if (recording->packets[i].bytes[0] == packet->bytes[0])
      return recording->packets[i].slot >= 0;
  return FALSE;
}

static void
take_packet (Reader *reader, const RocmLogLine *line)
{
  RocmRecording *recording = reader->recording;
  gboolean is_report = strstr (line->message, "VGPU=") != NULL;
  guint32 *name = is_report ? &reader->reported_name : &find_thread (reader, line)->kernel_name;
  RocmPacket packet = ROCM_BLANK_PACKET;

  packet.line = reader->text->number;
  packet.time = line->time;
  packet.process = line->process;
  const char *missing =
      gather_packet (reader, (gsize) (line->message - reader->text->line->str), &packet);
  if (missing == NULL && is_cut_in_last_value (reader, &packet))
    missing = "completion_signal";
  if (missing != NULL) {
    /* Other messages begin with a queue's address too. */
    if (strcmp (missing, "Header") != 0 || rocm_log_text_lacks_line_end (reader->text))
      profpipe_input_report_damage (reader->text->input, reader->text->line_offset,
                                    "the packet has no whole `%s`; it is left out", missing);
    reader->is_cut = rocm_log_text_lacks_line_end (reader->text);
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
  if (is_report && (reader->culprit = find_repeated (recording, &packet)) >= 0)
    return;
  if (is_report)
    reader->culprit = (int) recording->n_packets;
  profpipe_storage_append (recording->packets, recording->n_packets, packet);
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
take_line (Reader *reader)
{
  RocmLogLine line;

  if (!rocm_log_line_find (reader->text->line->str, reader->text->line->len, &line))
    line = (RocmLogLine){ .time = -1, .process = -1, .message = reader->text->line->str };

  if (take_name (reader, line.message, "ShaderName :", &find_thread (reader, &line)->kernel_name) ||
      take_name (reader, line.message, "Kernel Name:", &reader->reported_name))
    return;
  if (rocm_log_may_hold_packet (line.message))
    take_packet (reader, &line);
  else if (reader->wants_names_only)
    take_listed_name (reader, reader->text->line->str);
  else if ((line.time < 0 || !take_call (reader, &line)) &&
           rocm_log_take_error (reader->recording, profpipe_input_get_path (reader->text->input),
                                reader->text->number, line.time, line.message, reader->culprit))
    reader->culprit = -1;
}

/* Whether a line is the beginning of a dispatch's name, of a packet, or of a call. */
static gboolean
is_unfinished (const GString *text)
{
  static const char *const openings[] = { "ShaderName :", "SWq=", "HWq=" };
  RocmLogLine line;

  if (!rocm_log_line_find (text->str, text->len, &line))
    return text->str[0] == ':';
  for (gsize i = 0; i < G_N_ELEMENTS (openings); i++)
    if (g_str_has_prefix (openings[i], line.message))
      return TRUE;
  return g_str_has_prefix (line.message, openings[0]) ||
         (g_str_has_prefix (line.message, "hip") && strpbrk (line.message, ":)") == NULL);
}

/* The runtime ends each line, but an excerpt may lack the last line end and still be whole. */
static void
check_end (Reader *reader)
{
  RocmLogText *text = reader->text;

  if (reader->is_cut || text->number == 0 || !rocm_log_text_lacks_line_end (text))
    return;
  if (is_unfinished (text->line))
    profpipe_input_report_damage (text->input, text->line_offset,
                                  "the log is cut short inside a line; that record and all later "
                                  "ones are lost");
  else
    profpipe_context_report (
        reader->recording->context, PROFPIPE_SEVERITY_GAP, profpipe_input_get_path (text->input),
        "line %" G_GINT64_FORMAT ": the last line has no line end; it is kept, "
        "but the file may be cut",
        text->number);
}

static void
read_lines (RocmRecording *recording, ProfpipeInput *input, gboolean wants_names_only)
{
  g_autoptr (GHashTable) threads = rocm_key_table_new ((GDestroyNotify) thread_free);
  g_auto (RocmLogText) text = { 0 };
  Reader reader = {
    .recording = recording,
    .text = &text,
    .wants_names_only = wants_names_only,
    .threads = threads,
    .culprit = -1,
  };

  rocm_log_text_init (&text, input, !wants_names_only);
  while (!g_cancellable_is_cancelled (recording->cancellable) && rocm_log_text_next (&text))
    take_line (&reader);
  if (!wants_names_only)
    check_end (&reader);
}

gboolean
rocm_read_log (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  static const char *const marks[] = { ": Returned ", "completion_signal", NULL };

  if (!rocm_recording_check_room_by_marks (recording, input, marks, error))
    return FALSE;
  read_lines (recording, input, FALSE);
  if (recording->n_packets == 0)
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
  if (recording->kernel_names.length == 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input),
                             "it names no kernel; looked for a HIP log with ShaderName lines, and "
                             "for lines of `ADDRESS NAME`");
  return TRUE;
}
