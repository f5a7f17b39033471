/* SPDX-License-Identifier: Apache-2.0 */
/* The `report` hook. It analyses nothing: the page shows the summary, the timeline and the stacks.
 */
#include "report.h"

#include "members.h"
#include "report-files.h"

/* Of the 5 MB, the rest is for the scripts, and for what the last entry of each part runs over. */
#define MOST_DATA_BYTES 4750000
#define MOST_FOCUSED_FINDINGS 16
#define MOST_FOCUSED_GAPS 20
#define FINDING_WEIGHT 4

typedef struct {
  GObject parent_instance;

  char *file;
} ReportHook;

/* The members of the summary that the page shows, and the kilobytes that each may take. With the
 * tables and the flame graph they leave the overview 1.1 MB at least, and as a rule 4 MB. */
static const struct {
  const char *name;
  gsize kilobytes;
} members[] = {
  { "findings", 200 },     { "steps", 400 },     { "memory", 90 },      { "health", 100 },
  { "devices", 360 },      { "idle", 80 },       { "links", 60 },       { "input", 40 },
  { "hardware", 60 },      { "waits", 20 },      { "overlap", 2 },      { "not_analysed", 20 },
  { "critical_path", 20 }, { "device", 5 },      { "rank", 1 },         { "world_size", 1 },
  { "steps_from", 1 },     { "steps_basis", 1 }, { "median_steps", 1 }, { "device_details", 800 },
};

static gboolean
get_time (JsonNode *node, const char *key, gint64 *value)
{
  gint64 time = node_get_integer (node, key, G_MININT64);

  *value = CLAMP (time, -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT);
  return time != G_MININT64;
}

static void
focus_gap (Overview *overview, JsonNode *details, guint place)
{
  JsonNode *gaps = node_get_member (node_get_member (details, "idle"), "top_gaps");
  JsonNode *gap = node_get_element (gaps, place);
  gint64 start = 0, end = 0;

  if (get_time (gap, "start_ns", &start) && get_time (gap, "end_ns", &end))
    overview_focus (overview, start, end, 1);
}

/* The places to which the findings and the lists of gaps lead. The first have the best claim. */
static void
focus_places (Overview *overview, GPtrArray *findings, JsonNode *summary)
{
  JsonNode *others = node_get_member (summary, "device_details");
  gint64 start = 0, end = 0;

  for (guint i = 0; i < MIN (findings->len, MOST_FOCUSED_FINDINGS); i++)
    if (profpipe_finding_get_place (findings->pdata[i], &start, &end))
      overview_focus (overview, start, end, FINDING_WEIGHT);
  for (guint place = 0; place < MOST_FOCUSED_GAPS; place++) {
    focus_gap (overview, summary, place);
    for (guint i = 0; i < node_get_length (others); i++)
      focus_gap (overview, node_get_element (others, i), place);
  }
}

static guint
count_entries (const char *list, gsize size)
{
  gsize position = 0, length = 0;
  guint count = 0;

  while (profpipe_json_next (list, size, &position, NULL, NULL, &length) != NULL)
    count++;
  return count;
}

/* Of each `group` steps it keeps the longest, since that is what one looks for in the chart. */
static JsonNode *
thin_steps (const char *steps, gsize size, guint n_steps, guint group)
{
  g_autoptr (JsonArray) kept = json_array_new ();
  gsize position = 0;

  for (guint first = 0; first < n_steps; first += group) {
    const char *longest = NULL;
    gsize longest_length = 0;
    gint64 most = 0;

    for (guint i = first; i < MIN (first + group, n_steps); i++) {
      gsize length = 0, digits = 0;
      const char *step = profpipe_json_next (steps, size, &position, NULL, NULL, &length);
      const char *value = profpipe_json_find (step, length, "duration_ns", &digits);
      gint64 duration = 0;

      profpipe_json_get_decimal (value, digits, 0, &duration);
      if (longest == NULL || duration > most) {
        longest = step;
        longest_length = length;
        most = duration;
      }
    }

    g_autofree char *text = g_strndup (longest, longest_length);
    json_array_add_element (kept, json_from_string (text, NULL));
  }
  return json_node_init_array (json_node_alloc (), kept);
}

static void
append_summary (GString *out, ProfpipeContext *context, JsonNode *summary, gint64 origin)
{
  gsize size = 0;
  const char *list = profpipe_context_peek_summary (context, "steps", &size);
  guint n_steps = list != NULL && *list == '[' ? count_entries (list, size) : 0;
  guint group = MAX ((n_steps + MOST_STEPS - 1) / MOST_STEPS, 1);
  g_autoptr (JsonNode) steps = thin_steps (list, size, n_steps, group);
  gboolean whole = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++) {
    JsonNode *node =
        g_str_equal (members[i].name, "steps") ? steps : node_get_member (summary, members[i].name);
    if (node == NULL)
      continue;
    g_string_append_printf (out, "\"%s\":", members[i].name);
    whole &= report_page_append_node (out, node, origin, members[i].kilobytes * 1000);
    g_string_append_c (out, ',');
  }
  JsonNode *coverage = node_get_member (node_get_member (summary, "efficiency"), "coverage");
  if (coverage != NULL) {
    report_page_append_node (g_string_append (out, "\"coverage\":"), coverage, origin, 1000);
    g_string_append_c (out, ',');
  }
  g_string_append_printf (out, "\"step_count\":%u,\"step_stride\":%u,\"lists_cut\":%s", n_steps,
                          group, whole ? "false" : "true");
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  static const char *const files[] = {
    "report.css", "slices.js",   "painter.js", "timeline.js", "inspector.js", "explorer.js",
    "targets.js", "charts.js",   "flame.js",   "tables.js",   "roofline.js",  "modules.js",
    "kernels.js", "sections.js", "report.js",  NULL,
  };
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) trees = profpipe_context_list (context, PROFPIPE_PRODUCT_STACKS);
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PROFPIPE_PRODUCT_TABLES);
  g_autoptr (ProfpipeFindings) findings = profpipe_context_get_findings (context);

  if (profpipe_timeline_get_segments (timeline)->len == 0 && trees->len == 0 && tables->len == 0 &&
      profpipe_findings_list (findings)->len == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "nothing was read that it could show");
    return FALSE;
  }

  ProfpipeOutput *output =
      profpipe_context_create_output (context, ((ReportHook *) hook)->file, error);
  if (output == NULL)
    return FALSE;

  g_autoptr (JsonNode) summary = profpipe_context_dup_summary_without (context, "steps");
  g_autoptr (Overview) overview = overview_new (context, timeline);
  g_autoptr (GString) data = g_string_append (g_string_sized_new (MOST_DATA_BYTES), "{\"tables\":");
  gint64 origin = 0;

  focus_places (overview, profpipe_findings_list (findings), summary);
  if (!overview_lay_out (overview, &origin))
    g_clear_pointer (&overview, overview_free);
  tables_append (data, tables, overview);
  g_string_append_printf (data, ",\"origin\":\"%" G_GINT64_FORMAT "\",\"flame\":", origin);
  flame_append (data, trees);
  append_summary (g_string_append_c (data, ','), context, summary, origin);
  g_string_append (data, ",\"timeline\":");
  if (overview != NULL)
    overview_append (overview, data, MOST_DATA_BYTES - data->len);
  g_string_append (data, overview != NULL ? "}" : "null}");

  g_autofree char *title = g_filename_display_basename (profpipe_context_get_capture (context));
  report_page_write (output, title, data->str, report_files_get_resource (),
                     "/profpipe/report/page", files);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  static const char *const wanted[] = {
    PROFPIPE_PRODUCT_TIMELINE,  PROFPIPE_PRODUCT_STACKS,   PROFPIPE_PRODUCT_TABLES,
    PROFPIPE_PRODUCT_BREAKDOWN, PROFPIPE_PRODUCT_FINDINGS, PROFPIPE_PRODUCT_GRADIENT_LINKS
  };

  profpipe_description_set_summary (
      description, "Writes one HTML page with the findings, steps, timeline and kernels");
  profpipe_description_forgo_flows (description);
  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++)
    profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, wanted[i]);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((ReportHook *) hook)->file);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (
      klass, G_STRUCT_OFFSET (ReportHook, file),
      g_param_spec_string ("file", NULL, "The name of the file", "report.html", G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_POST_HOOK (ReportHook, report_hook, add_options, describe, run)
