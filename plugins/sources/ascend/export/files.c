/* SPDX-License-Identifier: Apache-2.0 */
/* Which files the parser reads, and which it passes over. */
#include "msprof.h"

#include <string.h>

#define PEEK_SIZE 65536

MsprofFile
msprof_identify_file (const char *path)
{
  const char *const timeline_marks[] = { "\"Ascend Hardware\"",  "\"HostToDevice",
                                         "\"Physic Stream Id\"", "\"AscendCL@",
                                         "\"MindSpore\"",        "\"Overlap Analysis\"" };
  g_autoptr (GBytes) head =
      path != NULL ? profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, PEEK_SIZE) : NULL;
  const char *text = head != NULL ? g_bytes_get_data (head, NULL) : NULL;

  if (text == NULL)
    return FILE_UNKNOWN;
  if (text[strspn (text, " \t\r\n")] != '[')
    return strcasestr (text, "Start Time(us)") != NULL &&
                   (strcasestr (text, "Accelerator Core") != NULL ||
                    strcasestr (text, "Op Name") != NULL)
               ? FILE_TABLE
               : FILE_UNKNOWN;
  for (gsize i = 0; i < G_N_ELEMENTS (timeline_marks); i++)
    if (strstr (text, timeline_marks[i]) != NULL)
      return FILE_TIMELINE;
  /* torch_npu's results begin with operators as PyTorch's do, but in an array and with quoted
   * times. */
  return strstr (text, "\"Fwd thread id\"") != NULL &&
                 (strstr (text, "\"ts\": \"") != NULL || strstr (text, "\"ts\":\"") != NULL)
             ? FILE_TIMELINE
             : FILE_UNKNOWN;
}

GStrv
msprof_list_files (const AscendCapture *capture, ProfpipeContext *context, MsprofFile kind)
{
  if (capture->single_file == NULL && capture->results == NULL)
    return ascend_export_list (capture, context, kind == FILE_TIMELINE ? "msprof" : "op_summary",
                               kind == FILE_TIMELINE ? "json" : "csv");

  GStrv paths = g_new0 (char *, 2);
  if (capture->results != NULL)
    paths[0] = ascend_capture_find_result (capture, kind == FILE_TIMELINE ? "trace_view.json"
                                                                          : "kernel_details.csv");
  else if (msprof_identify_file (capture->single_file) == kind)
    paths[0] = g_strdup (capture->single_file);
  return paths;
}

static gboolean
is_trace (const char *path)
{
  g_autoptr (GBytes) head = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, PEEK_SIZE);
  const char *text = head != NULL ? g_bytes_get_data (head, NULL) : NULL;

  return text != NULL && strstr (text, "\"ph\"") != NULL;
}

/* What msprof itself has named is an export, or restates one. */
static void
report_other_traces (ProfpipeContext *context, const char *timeline)
{
  g_autofree char *folder = g_path_get_dirname (timeline);
  g_auto (GStrv) paths = profpipe_list_folder (folder, ".*\\.json(\\.gz)?");
  const char *own = "(/msprof(_tx|_slice|_\\d+)*|_\\d{14}|/timeline/[^/]*)\\.json(\\.gz)?$";

  for (gsize i = 0; paths[i] != NULL; i++)
    if (!g_str_equal (paths[i], timeline) &&
        !g_regex_match_simple (own, paths[i], G_REGEX_RAW | G_REGEX_CASELESS, 0) &&
        is_trace (paths[i]))
      profpipe_context_report_coded (
          context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ, paths[i],
          "this trace is no part of the export and was not read; give it as "
          "the capture to analyse it");
}

void
msprof_report_choices (const AscendCapture *capture, ProfpipeContext *context, const char *timeline)
{
  if (timeline != NULL && capture->single_file == NULL)
    report_other_traces (context, timeline);
  if (capture->results != NULL && capture->profiles[0] != NULL)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, capture->results,
        "these earlier results were read, as they are when the export or FRAMEWORK/ is gone; "
        "their tables keep the vendor's numbers");
  if (capture->results != NULL || capture->profiles[0] == NULL)
    return;
  for (gsize i = 0; capture->copies[i] != NULL; i++)
    profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ,
                                   capture->copies[i],
                                   "not read, since it is a copy of another PROF_* folder");
  for (gsize i = 1; capture->profiles[i] != NULL; i++)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, capture->profiles[i],
        "it is read together with %s, as one run; the option msprof.profile picks one alone",
        strrchr (capture->profiles[0], '/') + 1);
}
