/* SPDX-License-Identifier: Apache-2.0 */
/* The `kineto` parser: PyTorch traces, and any other Chrome trace as plain events. */
#include "kineto.h"

/* The header of a large job lists the ranks of every process group before the first event. */
#define PROBE_SIZE ((gsize) 1 << 20)

typedef enum {
  LAUNCHLESS_KEEP,
  LAUNCHLESS_IGNORE,
} ProfpipeKinetoLaunchless;

G_DEFINE_ENUM_TYPE (ProfpipeKinetoLaunchless, profpipe_kineto_launchless,
                    G_DEFINE_ENUM_VALUE (LAUNCHLESS_KEEP, "keep"),
                    G_DEFINE_ENUM_VALUE (LAUNCHLESS_IGNORE, "ignore"))

typedef struct {
  GObject parent;
  int launchless;
  char *kernel_classes;
} ProfpipeKineto;

static gboolean
has_key (const char *text, const char *quoted_key)
{
  for (const char *at = strstr (text, quoted_key); at != NULL; at = strstr (at + 1, quoted_key)) {
    const char *after = at + strlen (quoted_key);
    if (after[strspn (after, " \t\r\n")] == ':')
      return TRUE;
  }
  return FALSE;
}

static ProfpipeConfidence
probe_head (const char *text)
{
  if (text[0] == '[')
    return text[1 + strspn (text + 1, " \t\r\n,")] == '{' && has_key (text, "\"ph\"")
               ? PROFPIPE_CONFIDENCE_FALLBACK
               : PROFPIPE_CONFIDENCE_NONE;

  gboolean has_events = has_key (text, "\"traceEvents\"");
  if (has_key (text, "\"schemaVersion\"") && (has_events || has_key (text, "\"deviceProperties\"")))
    return PROFPIPE_CONFIDENCE_CERTAIN;
  if (has_events && (has_key (text, "\"External id\"") || has_key (text, "\"distributedInfo\"")))
    return PROFPIPE_CONFIDENCE_LIKELY;
  return has_events ? PROFPIPE_CONFIDENCE_FALLBACK : PROFPIPE_CONFIDENCE_NONE;
}

static ProfpipeConfidence
probe_file (const char *path)
{
  ProfpipeConfidence confidence = PROFPIPE_CONFIDENCE_NONE;

  /* Most files tell what they are at once. */
  for (gsize size = PROBE_SIZE >> 8; size <= PROBE_SIZE && !confidence; size <<= 8) {
    g_autoptr (GBytes) head = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, size);
    const char *text = head != NULL ? g_bytes_get_data (head, NULL) : NULL;
    if (text == NULL)
      break;
    text += strspn (text, " \t\r\n");
    if (text[0] != '{' && text[0] != '[')
      break;
    confidence = probe_head (text);
  }
  return confidence;
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return probe_file (profpipe_context_get_capture (context));
}

/* A pipeline file may name the folder that holds the trace. */
static char *
find_trace (const char *capture, GError **error)
{
  if (!g_file_test (capture, G_FILE_TEST_IS_DIR))
    return g_strdup (capture);

  g_auto (GStrv) paths = profpipe_list_folder (capture, ".*");
  const char *found = NULL;
  for (char **path = paths; *path != NULL; path++) {
    if (probe_file (*path) == PROFPIPE_CONFIDENCE_NONE)
      continue;
    if (found != NULL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                   "the folder holds several traces, such as %s and %s; name each as a capture",
                   found, *path);
      return NULL;
    }
    found = *path;
  }
  if (found == NULL)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s holds no Chrome trace (JSON with traceEvents, or an array of events)",
                 capture);
  return g_strdup (found);
}

static void
interpret (ProfpipeKineto *self, ProfpipeContext *context, ProfpipeSegment *segment,
           const KernelClasses *classes, const char *path, const char *header)
{
  g_autoptr (KinetoRows) calls = g_new0 (KinetoRows, 1);
  g_autoptr (KinetoRows) work = g_new0 (KinetoRows, 1);
  g_autoptr (KinetoRows) memory = g_new0 (KinetoRows, 1);
  g_autoptr (KinetoRows) parts = g_new0 (KinetoRows, 1);
  g_autoptr (ProfpipeLinks) launches = profpipe_links_new (PROFPIPE_LINK_LAUNCH, segment, segment);
  g_autoptr (ProfpipeLinks) causes = profpipe_links_new (PROFPIPE_LINK_OPERATOR, segment, segment);
  KinetoTrace trace = {
    .context = context,
    .path = path,
    .classes = classes,
    .segment = segment,
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
    .names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE),
    .calls = calls,
    .work = work,
    .memory = memory,
    .parts = parts,
    .launches = launches,
    .causes = causes,
  };

  kineto_assign_roles (&trace);
  kineto_find_origins (&trace);
  kineto_fill_fields (&trace);
  kineto_read_header (&trace, header);

  profpipe_autostorage gint64 *launch_times = profpipe_storage_new (gint64, work->len);
  trace.launch_times = launch_times;
  kineto_link_launches (&trace, self->launchless == LAUNCHLESS_IGNORE);
  kineto_detect_thinning (&trace);
  kineto_describe_collectives (&trace, header);
  kineto_tabulate_memory (&trace);

  g_autoptr (ProfpipeLinks) awaited = kineto_link_awaited (&trace);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, launches);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, causes);
  if (awaited != NULL)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, awaited);
  g_object_unref (trace.operators);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = find_trace (profpipe_context_get_capture (context), error);
  if (path == NULL)
    return FALSE;

  g_autoptr (KernelClasses) classes =
      kernel_classes_load (context, ((ProfpipeKineto *) parser)->kernel_classes, error);
  if (classes == NULL)
    return FALSE;

  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("kineto");
  g_autofree char *header = NULL;
  if (!profpipe_context_load_trace (context, segment, path, &header, error))
    return FALSE;
  if (profpipe_segment_get_n_events (segment) == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: the trace holds no whole event",
                 path);
    return FALSE;
  }

  interpret ((ProfpipeKineto *) parser, context, segment, classes, path, header);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Reads a PyTorch trace (CUDA or ROCm) or any Chrome trace");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "self-contained");
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (ProfpipeKineto, launchless),
      g_param_spec_enum ("launchless", NULL,
                         "Whether device events without a launch call in the trace count as work; "
                         "ignored ones stay on the timeline",
                         profpipe_kineto_launchless_get_type (), LAUNCHLESS_KEEP,
                         G_PARAM_READWRITE));
  kernel_classes_add_option (klass, G_STRUCT_OFFSET (ProfpipeKineto, kernel_classes));
}

PROFPIPE_DEFINE_PARSER (ProfpipeKineto, profpipe_kineto, add_options, describe, probe, parse)
