/* SPDX-License-Identifier: Apache-2.0 */
/* Runs CANN's msprof, for raw slices that are not decoded here. Nothing is deleted. */
#include "msprof.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LARGE_MIB 1024
#define MOST_DEPTH 8
#define KEPT_OUTPUT 600

typedef struct {
  GSubprocess *process;
  GCancellable *reading;
  GString *output; /* the end of what it has printed */
  GString *errors; /* the first line that tells of an error */
  pid_t group;
  gboolean exited, drained, timed_out;
} Command;

static guint64
measure_folder (const char *folder, const char *pattern, guint depth) // NOLINT(misc-no-recursion)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, pattern);
  guint64 size = 0;

  for (gsize i = 0; paths[i] != NULL; i++) {
    GStatBuf status;
    if (g_stat (paths[i], &status) != 0)
      continue;
    if (!S_ISDIR (status.st_mode))
      size += status.st_size;
    else if (depth < MOST_DEPTH)
      size += measure_folder (paths[i], ".*", depth + 1);
  }
  return size;
}

static void
on_read (GObject *stream, GAsyncResult *result, gpointer data)
{
  Command *command = data;
  g_autoptr (GBytes) bytes =
      result != NULL ? g_input_stream_read_bytes_finish (G_INPUT_STREAM (stream), result, NULL)
                     : NULL;

  if (result != NULL && (bytes == NULL || g_bytes_get_size (bytes) == 0)) {
    command->drained = TRUE;
    return;
  }
  if (bytes != NULL)
    g_string_append_len (command->output, g_bytes_get_data (bytes, NULL),
                         (gssize) g_bytes_get_size (bytes));

  const char *error = strstr (command->output->str, "[ERROR]");
  if (error != NULL && command->errors->len == 0)
    g_string_append_len (command->errors, error, (gssize) MIN (strcspn (error, "\n"), KEPT_OUTPUT));
  if (command->output->len > KEPT_OUTPUT)
    g_string_erase (command->output, 0, (gssize) (command->output->len - KEPT_OUTPUT));
  g_input_stream_read_bytes_async (G_INPUT_STREAM (stream), 65536, G_PRIORITY_DEFAULT,
                                   command->reading, on_read, command);
}

static void
on_exit_of_process (GObject *process, GAsyncResult *result, gpointer data)
{
  g_subprocess_wait_finish (G_SUBPROCESS (process), result, NULL);
  ((Command *) data)->exited = TRUE;
}

static gboolean
on_tick (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

/* msprof starts helpers of its own. In a group of their own, one signal ends them all. */
static void
prepare_child (gpointer data)
{
  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static void
wait_for (Command *command, double timeout, GCancellable *cancellable)
{
  const gint64 drain_time = G_USEC_PER_SEC / 2;
  g_autoptr (GMainContext) loop = g_main_context_new ();
  g_autoptr (GSource) tick = g_timeout_source_new (50);
  gint64 deadline = g_get_monotonic_time () + (gint64) (timeout * G_USEC_PER_SEC);

  g_main_context_push_thread_default (loop);
  g_source_set_callback (tick, on_tick, NULL, NULL);
  g_source_attach (tick, loop);
  on_read (G_OBJECT (g_subprocess_get_stdout_pipe (command->process)), NULL, command);
  g_subprocess_wait_async (command->process, NULL, on_exit_of_process, command);

  while (!command->exited) {
    command->timed_out |= g_get_monotonic_time () > deadline;
    if (command->group > 0 && (command->timed_out || g_cancellable_is_cancelled (cancellable)))
      kill (-command->group, SIGKILL);
    g_main_context_iteration (loop, TRUE);
  }
  /* A helper that outlives msprof may keep the pipe open. */
  for (deadline = g_get_monotonic_time () + drain_time; !command->drained;
       g_main_context_iteration (loop, TRUE))
    if (g_get_monotonic_time () > deadline)
      g_cancellable_cancel (command->reading);

  g_source_destroy (tick);
  g_main_context_pop_thread_default (loop);
}

/* msprof also exits 0 when it has failed. `complaint` gets its words if they tell of an error,
 * and `last_words`, if not NULL, whatever it said last. */
static gboolean
run_command (const char *const *argv, char **complaint, char **last_words, double timeout,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GCancellable) reading = g_cancellable_new ();
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GString) errors = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;

  g_subprocess_launcher_set_child_setup (launcher, prepare_child, NULL, NULL);
  g_autoptr (GSubprocess) process = g_subprocess_launcher_spawnv (launcher, argv, &failure);
  if (process != NULL) {
    g_autofree char *id = g_strdup (g_subprocess_get_identifier (process));
    Command command = { process, reading, output, errors,
                        .group = id != NULL ? (pid_t) g_ascii_strtoll (id, NULL, 10) : 0 };

    wait_for (&command, timeout, cancellable);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (command.timed_out) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TIMEOUT,
                   "`msprof %s` timed out after %g s and was stopped (option export-timeout)",
                   argv[1], timeout);
      return FALSE;
    }
    if (last_words != NULL)
      *last_words = g_strstrip (g_utf8_make_valid (output->str, (gssize) output->len));
    if (g_spawn_check_wait_status (g_subprocess_get_status (process), &failure) && errors->len == 0)
      return TRUE;
    if (failure == NULL) {
      *complaint = g_strstrip (g_utf8_make_valid (errors->str, (gssize) errors->len));
      return TRUE;
    }
  }

  g_autofree char *said = g_strstrip (g_utf8_make_valid (output->str, (gssize) output->len));
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL, "`%s %s` failed (%s)%s%s", argv[0],
               argv[1], failure->message, said[0] != '\0' ? "; it said: " : "", said);
  return FALSE;
}

static gboolean
refuse (const char *profile, const char *cause, GError **error)
{
  g_autofree char *quoted = g_shell_quote (profile);

  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
               "%s: the device's data is not exported yet, and %s. On a machine with the CANN "
               "toolkit, such as the one that recorded it, run "
               "`msprof --export=on --output=%s` and `msprof --analyze=on --output=%s`, then "
               "analyse the folder with its " ASCEND_EXPORT_FOLDER "/ anywhere",
               profile, cause, quoted, quoted);
  return FALSE;
}

static gboolean
is_unpacked (const char *profile)
{
  const char *scratch = g_getenv ("PROFPIPE_SCRATCH");

  return scratch != NULL && *scratch != '\0' && g_str_has_prefix (profile, scratch);
}

gboolean
msprof_export (const AscendCapture *capture, ProfpipeContext *context, const char *profile,
               double timeout, GCancellable *cancellable, GError **error)
{
  g_autofree char *program = ascend_find_msprof ();
  g_autofree char *output = g_strconcat ("--output=", profile, NULL);
  g_autoptr (GError) failure = NULL;
  g_autofree char *complaint = NULL;
  g_autofree char *last_words = NULL;
  guint64 mebibytes = measure_folder (profile, "host|device_\\d+", 0) >> 20;

  if (program == NULL)
    return refuse (profile, "msprof is not installed here", error);
  if (g_access (profile, W_OK) != 0)
    return refuse (profile, "msprof cannot write to this read-only folder", error);

  if (mebibytes >= LARGE_MIB)
    profpipe_context_report (context, PROFPIPE_SEVERITY_NOTICE, profile,
                             "warning: the raw data is large (%" G_GUINT64_FORMAT
                             " MiB; the mark is %d MiB), so msprof's export may take a long time",
                             mebibytes, LARGE_MIB);
  profpipe_context_report (context, PROFPIPE_SEVERITY_NOTICE, profile,
                           "the export is missing; running %s", program);
  if (is_unpacked (profile))
    profpipe_context_report (context, PROFPIPE_SEVERITY_NOTICE, profile,
                             "the capture came out of an archive, so this export will not be kept; "
                             "to keep it, unpack the archive yourself");
  if (!run_command ((const char *[]){ program, "--export=on", output, NULL }, &complaint,
                    &last_words, timeout, cancellable, &failure)) {
    g_set_error (error, failure->domain, failure->code, "%s: %s%s", profile, failure->message,
                 ascend_export_exists (profile)
                     ? ". It left an unfinished export; remove that before the next run"
                     : "");
    return FALSE;
  }
  if (!ascend_export_exists (profile)) {
    const char *words = complaint != NULL ? complaint : last_words;

    g_set_error (
        error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
        "%s: msprof ended normally but exported no timeline; see its mindstudio_profiler_log/%s%s",
        profile, words != NULL && *words != '\0' ? ". It said: " : "", words != NULL ? words : "");
    return FALSE;
  }
  if (complaint != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, profile,
                             "the export may be partial, since msprof said: %s", complaint);
  g_clear_pointer (&complaint, g_free);

  const char *const with_rule[] = { program, "--analyze=on",
                                    "--rule=communication,communication_matrix", output, NULL };
  const char *const plain[] = { program, "--analyze=on", output, NULL };
  if (!run_command (capture->framework == ASCEND_FRAMEWORK_TORCH ? plain : with_rule, &complaint,
                    NULL, timeout, cancellable, &failure))
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, profile,
                             "the communication reports are lost: %s", failure->message);

  g_autofree char *analysis = g_build_filename (profile, "analyze", NULL);
  if (complaint != NULL && !ascend_folder_holds (analysis, "communication\\.json"))
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, profile,
                             "`msprof --analyze` wrote no communication.json and said: %s",
                             complaint);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
