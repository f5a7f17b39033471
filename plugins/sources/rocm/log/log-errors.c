/* SPDX-License-Identifier: Apache-2.0 */
/* The errors that the HIP runtime and the profiler print. */
#include "log-errors.h"

#include "aql/status.h"
#include "log-line.h"
#include "readers/row.h"

typedef struct {
  gint64 line, status;
  char *function, *detail;
} Failure;

static void
failure_clear (Failure *failure)
{
  g_free (failure->function);
  g_free (failure->detail);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Failure, failure_clear)

static const char *
after (const char *text, const char *mark)
{
  const char *at = strstr (text, mark);

  return at != NULL ? at + strlen (mark) : NULL;
}

static gint64
find_named_status (const char *text, const char **rest)
{
  const char *name = strstr (text, "HSA_STATUS_");

  *rest = text;
  if (name == NULL)
    return -1;

  g_autofree char *word = g_strndup (name, strspn (name, G_CSET_A_2_Z "_"));
  *rest = name + strlen (word) + strspn (name + strlen (word), ": ");
  return rocm_status_find (word);
}

static void
report (RocmRecording *recording, const char *path, const Failure *failure)
{
  const char *name = rocm_status_get_name (failure->status);
  g_autofree char *code = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", failure->status);
  g_autofree char *text =
      g_strdup_printf ("line %" G_GINT64_FORMAT ": %s (%s): %s%s%s", failure->line,
                       name != NULL ? name : "an unknown status", code,
                       failure->function != NULL ? failure->function : "",
                       failure->function != NULL ? "(), " : "", failure->detail);
  g_autoptr (GPtrArray) row = rocm_row_new ();

  /* The log itself is whole, so this is no damage; but it is what the user came for. */
  profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, path, "%s", text);
  profpipe_context_report (recording->context, PROFPIPE_SEVERITY_NOTICE, path,
                           "the run failed at %s", text);
  rocm_row_put_count (row, failure->line);
  rocm_row_put_text (row, name);
  rocm_row_put_text (row, code);
  rocm_row_put_text (row, failure->function);
  rocm_row_put_text (row, failure->detail);
  rocm_row_finish (row, recording->errors);
}

static int
find_last_dispatch (const RocmRecording *recording, guint64 queue)
{
  for (guint i = recording->n_packets; i-- > 0;) {
    const RocmPacket *packet = &recording->packets[i];

    if ((packet->queue == queue || packet->software_queue == queue) &&
        rocm_packet_is_dispatch (packet->bytes))
      return (int) i;
  }
  return -1;
}

static void
blame_packet (RocmRecording *recording, GString *detail, int index, gboolean is_certain,
              gint64 status, gint64 time)
{
  RocmPacket *packet = &recording->packets[index];
  const char *kernel = profpipe_segment_get_string (recording->segment, packet->kernel_name);

  packet->status = status;
  if (packet->time < 0)
    packet->time = time;
  g_string_append_printf (detail, "; %s packet %d, the %s at line %" G_GINT64_FORMAT "%s%s",
                          is_certain ? "caused by" : "the last dispatch on that queue was", index,
                          rocm_packet_kind_get_type (rocm_packet_get_kind (packet->bytes)),
                          packet->line, *kernel != '\0' ? " of " : "", kernel);
}

/* `Callback: Queue 0x.. aborting with error : NAME: DESCRIPTION code: 0x1016` */
static void
parse_queue_error (RocmRecording *recording, const char *message, gint64 time, int culprit,
                   Failure *failure)
{
  const char *queue_text = after (message, "Queue ");
  guint64 queue = queue_text != NULL ? g_ascii_strtoull (queue_text, NULL, 16) : 0;
  const char *description = after (message, ROCM_QUEUE_ERROR);
  gint64 named = find_named_status (description, &description);
  const char *code = strcasestr (description, "code: 0x");
  g_autofree char *words =
      g_strndup (description, code != NULL ? (gsize) (code - description) : strlen (description));
  GString *detail = g_string_new (NULL);

  /* A cut line may have half of the code, but the name comes before it. */
  failure->status = named >= 0     ? named
                    : code != NULL ? g_ascii_strtoll (code + strlen ("code: "), NULL, 16)
                                   : ROCM_STATUS_ERROR;
  g_strstrip (words);
  if (g_str_has_suffix (words, "."))
    words[strlen (words) - 1] = '\0';
  g_string_printf (detail, "queue 0x%" G_GINT64_MODIFIER "x was aborted: %s", queue,
                   words + strspn (words, ": "));

  int index = culprit >= 0 ? culprit : find_last_dispatch (recording, queue);
  if (index >= 0)
    blame_packet (recording, detail, index, culprit >= 0, failure->status, time);
  else
    g_string_append (detail, "; the log has no packet of that queue");
  failure->detail = g_string_free (detail, FALSE);
}

/* `FUNC(), DETAIL` or `FUNC(): DETAIL` */
static gboolean
parse_function (const char *text, Failure *failure)
{
  gsize length = strspn (text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_:");

  if (length == 0 || !g_str_has_prefix (text + length, "()") ||
      (text[length + 2] != ',' && text[length + 2] != ':'))
    return FALSE;
  failure->function = g_strndup (text, length);
  failure->detail = g_strstrip (g_strdup (text + length + 3));
  if (g_str_has_suffix (failure->detail, "\""))
    failure->detail[strlen (failure->detail) - 1] = '\0';
  return TRUE;
}

static gboolean
parse_profiler_error (const char *message, Failure *failure)
{
  const char *code = after (message, "error("), *text;

  if (strstr (message, "aqlprofile API table load failed") != NULL) {
    gint64 named = find_named_status (message, &text);

    failure->status = named >= 0 ? named : ROCM_STATUS_ERROR;
    failure->detail = g_strdup ("aqlprofile API table load failed");
    return TRUE;
  }
  if (code != NULL && g_ascii_isdigit (*code) && (text = after (code, ") \"")) != NULL) {
    failure->status = g_ascii_strtoll (code, NULL, 10);
    return parse_function (text, failure);
  }
  failure->status = ROCM_STATUS_ERROR;
  return ((text = after (message, "ERROR: ")) != NULL ||
          (text = after (message, "Error: ")) != NULL) &&
         parse_function (text, failure);
}

gboolean
rocm_log_take_error (RocmRecording *recording, const char *path, gint64 line, gint64 time,
                     const char *message, int culprit)
{
  g_auto (Failure) failure = { .line = line };

  if (strstr (message, ROCM_QUEUE_ERROR) != NULL)
    parse_queue_error (recording, message, time, culprit, &failure);
  else if (!parse_profiler_error (message, &failure))
    return FALSE;
  report (recording, path, &failure);
  return TRUE;
}
