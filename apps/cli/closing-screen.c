/* SPDX-License-Identifier: Apache-2.0 */
#include "closing-screen.h"

#include "terminal.h"

#include <string.h>

#define LINE_WIDTH 80
#define MAX_CATEGORIES 3
#define MAX_FINDINGS 3
#define MAX_HEALTH_LINES 3
#define MAX_CAPTURE_LINES 16

/* Adds an item to an indented list that wraps. NULL ends the list. */
static void
flow_item (GString *line, const char *item)
{
  if (line->len > 0 && (item == NULL || line->len + strlen (item) + 4 >= LINE_WIDTH)) {
    app_print ("  %s%s", line->str, item != NULL ? "," : "");
    g_string_truncate (line, 0);
  }
  if (item != NULL)
    g_string_append_printf (line, "%s%s", line->len > 0 ? ", " : "", item);
}

static const char *
describe_exit (const AppTask *task)
{
  if (task->lost)
    return "lost";
  if (task->exit == PROFPIPE_EXIT_OK)
    return "done";
  return task->exit == PROFPIPE_EXIT_DAMAGED ? "done, from damaged input" : "failed";
}

static void
show_stages (const AppTask *task)
{
  g_autoptr (GString) line = g_string_new (NULL);
  guint n_skipped = 0;

  app_print ("Stages:");
  for (guint i = 0; i < task->stages->len; i++) {
    const AppStage *stage = task->stages->pdata[i];
    const char *state =
        stage->end != NULL ? profpipe_member_get_text (stage->end, "state") : "skipped";
    g_autofree char *item = NULL;

    if (g_str_equal (state, "done"))
      item = g_strdup_printf ("%s %.2f s", stage->name,
                              profpipe_member_get_real (stage->end, "seconds", 0));
    else if (g_str_equal (state, "failed"))
      item = g_strdup_printf ("%s FAILED", stage->name);
    else
      n_skipped++;
    if (item != NULL)
      flow_item (line, item);
  }
  if (n_skipped > 0) {
    g_autofree char *item = g_strdup_printf ("%u skipped (profpipe.log says why)", n_skipped);

    flow_item (line, item);
  }
  flow_item (line, NULL);
}

/* Such as `3 decode (median 5 ms)`. */
static char *
describe_median (JsonObject *step, const char *kind)
{
  gint64 count = profpipe_member_get_integer (step, "steps", 0);
  g_autofree char *duration =
      profpipe_format_duration (profpipe_member_get_integer (step, "duration_ns", 0), 4);

  return g_strdup_printf ("%" G_GINT64_FORMAT " %s (%s%s)", count, kind, count > 1 ? "median " : "",
                          duration);
}

static void
show_steps (JsonObject *summary)
{
  g_autoptr (GPtrArray) medians = member_list_objects (summary, "median_steps");
  g_autoptr (GString) line = g_string_new (NULL);
  const char *origin = profpipe_member_get_text (summary, "steps_from");

  for (guint i = 0; i < medians->len; i++) {
    const char *phase = profpipe_member_get_text (medians->pdata[i], "phase");
    g_autofree char *item = describe_median (medians->pdata[i], *phase != '\0' ? phase : origin);

    g_string_append_printf (line, "%s%s", i > 0 ? ", " : "", item);
  }
  if (g_str_equal (origin, "inferred"))
    g_string_append_printf (line, " from %s", profpipe_member_get_text (summary, "steps_basis"));
  if (medians->len > 0)
    app_print ("Steps: %s", line->str);
}

static void
show_advice (const char *advice)
{
  g_auto (GStrv) words = g_strsplit (advice, " ", -1);
  g_autoptr (GString) line = g_string_new (NULL);

  for (char **word = words; *word != NULL; word++) {
    g_string_append_printf (line, " %s", *word);
    if (word[1] == NULL || line->len + strlen (word[1]) + 5 >= LINE_WIDTH) {
      app_print ("    %s", line->str);
      g_string_truncate (line, 0);
    }
  }
}

/* Empty for a finding that is about no device. */
static char *
name_device (JsonObject *finding)
{
  JsonObject *evidence = profpipe_member_get_object (finding, "evidence");
  gint64 number = profpipe_member_get_integer (evidence, "device", -1);

  if (number < 0)
    return g_strdup ("");
  return g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", number,
                          profpipe_member_get_integer (evidence, "device_rank", -1),
                          profpipe_member_get_text (evidence, "node"));
}

static gboolean
is_about (JsonObject *finding, JsonObject *device)
{
  JsonObject *evidence = profpipe_member_get_object (finding, "evidence");

  return profpipe_member_get_integer (evidence, "device", -1) ==
             profpipe_member_get_integer (device, "id", 0) &&
         profpipe_member_get_integer (evidence, "device_rank", -1) ==
             profpipe_member_get_integer (device, "rank", -1) &&
         g_str_equal (profpipe_member_get_text (evidence, "node"),
                      profpipe_member_get_text (device, "node"));
}

/* The time before a device's first work that its findings count. */
static gint64
find_lead_in (JsonObject *summary, JsonObject *device)
{
  g_autoptr (GPtrArray) findings = member_list_objects (summary, "findings");
  gint64 lead_in = 0;

  for (guint i = 0; i < findings->len; i++) {
    JsonObject *evidence = profpipe_member_get_object (findings->pdata[i], "evidence");

    if (is_about (findings->pdata[i], device))
      lead_in = MAX (lead_in, profpipe_member_get_integer (evidence, "lead_in_ns", 0));
  }
  return lead_in;
}

/* Its shares are of the same time as those of the device's findings. */
static void
show_device (JsonObject *summary, JsonObject *device, gboolean is_alone)
{
  static const char *const buckets[][2] = { { "compute_ns", "compute" },
                                            { "exposed_communication_ns", "exposed communication" },
                                            { "exposed_copy_ns", "exposed copy" },
                                            { "idle_ns", "idle" } };
  gint64 lead_in = find_lead_in (summary, device);
  gint64 span = profpipe_member_get_integer (device, "span_ns", 0) + lead_in;
  gint64 unrecorded = profpipe_member_get_integer (device, "unrecorded_ns", 0);
  gint64 rank = profpipe_member_get_integer (device, "rank", -1);
  const char *node = profpipe_member_get_text (device, "node");
  g_autofree char *duration = profpipe_format_duration (span, 4);
  g_autofree char *lost = profpipe_format_duration (unrecorded, 4);
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (line, "Device %" G_GINT64_FORMAT, profpipe_member_get_integer (device, "id", 0));
  if (!is_alone && rank >= 0)
    g_string_append_printf (line, " of rank %" G_GINT64_FORMAT, rank);
  else if (!is_alone && *node != '\0')
    g_string_append_printf (line, " of %s", node);
  g_string_append_printf (line, ": %s%s", duration,
                          lead_in > 0 ? ", from the start of the first step" : "");
  if (unrecorded > 0)
    g_string_append_printf (line, ", without %s that the capture lacks", lost);
  app_print ("%s", line->str);

  g_string_truncate (line, 0);
  for (gsize i = 0; span > 0 && i < G_N_ELEMENTS (buckets); i++) {
    double time = profpipe_member_get_real (device, buckets[i][0], 0) +
                  (double) (g_str_equal (buckets[i][0], "idle_ns") ? lead_in : 0);
    g_autofree char *item =
        g_strdup_printf ("%s %.1f%%", buckets[i][1], 100 * time / (double) span);

    flow_item (line, item);
  }
  flow_item (line, NULL);
}

/* Removes the findings of the same kind on other devices, and counts those devices. */
static guint
remove_alike (GPtrArray *findings, JsonObject *first)
{
  g_autoptr (GHashTable) others = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *own = name_device (first);

  for (guint i = findings->len; *own != '\0' && i-- > 0;) {
    g_autofree char *device = name_device (findings->pdata[i]);

    if (*device != '\0' && !g_str_equal (device, own) &&
        g_str_equal (profpipe_member_get_text (findings->pdata[i], "id"),
                     profpipe_member_get_text (first, "id"))) {
      g_hash_table_add (others, g_steal_pointer (&device));
      g_ptr_array_remove_index (findings, i);
    }
  }
  return g_hash_table_size (others);
}

/* The busiest device, and each that a finding on the screen is about. */
static void
show_breakdown (JsonObject *summary)
{
  g_autoptr (GPtrArray) findings = member_list_objects (summary, "findings");
  g_autoptr (GPtrArray) devices = member_list_objects (summary, "devices");
  JsonObject *busiest = profpipe_member_get_object (summary, "device");
  gboolean is_alone = devices->len <= 1;

  if (busiest == NULL) {
    if (json_object_has_member (summary, "devices"))
      app_print ("The capture holds no device work.");
    return;
  }
  guint n_others = MAX (devices->len, 1) - 1;
  show_device (summary, busiest, is_alone);
  for (guint n_lines = 0; findings->len > 0 && n_lines < MAX_FINDINGS; n_lines++) {
    JsonObject *first = g_ptr_array_remove_index (findings, 0);

    remove_alike (findings, first);
    for (guint i = 0; i < devices->len && !is_about (first, busiest); i++)
      if (is_about (first, devices->pdata[i])) {
        show_device (summary, g_ptr_array_remove_index (devices, i), is_alone);
        n_others--;
        break;
      }
  }
  if (n_others > 0)
    app_print ("and %u more device%s in summary.json", n_others, n_others == 1 ? "" : "s");
}

/* Why idle time that the headline shows is no finding. */
static void
show_excuse (JsonObject *summary)
{
  g_autoptr (GPtrArray) skipped = member_list_objects (summary, "not_analysed");

  for (guint i = 0; i < skipped->len; i++) {
    if (!g_str_equal (profpipe_member_get_text (skipped->pdata[i], "analysis"), "host-bound"))
      continue;

    g_autofree char *text =
        g_strconcat (profpipe_member_get_text (skipped->pdata[i], "reason"), ".", NULL);
    text[0] = g_ascii_toupper (text[0]);
    show_advice (text);
    return;
  }
}

/* Where nothing is wrong, what the device does is all there is to tune. */
static void
show_categories (JsonObject *summary)
{
  JsonObject *efficiency = profpipe_member_get_object (summary, "efficiency");

  if (efficiency == NULL)
    return;

  g_autoptr (GPtrArray) categories = member_list_objects (efficiency, "categories");
  g_autoptr (GString) line = g_string_new (NULL);
  for (guint i = 0; i < MIN (categories->len, MAX_CATEGORIES); i++)
    g_string_append_printf (line, "%s%s %.0f%%", i > 0 ? ", " : "",
                            profpipe_member_get_text (categories->pdata[i], "category"),
                            100 * profpipe_member_get_real (categories->pdata[i], "share", 0));
  if (categories->len > 1)
    app_print ("Kernel time: %s", line->str);
}

/* Findings of one kind on several devices share a line. Only the first advice fits the screen. */
static void
show_findings (JsonObject *summary)
{
  g_autoptr (GPtrArray) findings = member_list_objects (summary, "findings");
  guint n_lines = 0;

  if (!json_object_has_member (summary, "findings"))
    return;
  if (*profpipe_member_get_text (summary, "not_compared") != '\0') {
    app_print ("Nothing could be compared: %s", profpipe_member_get_text (summary, "not_compared"));
    if (findings->len == 0)
      return;
  }
  app_print ("Findings:%s", findings->len == 0 ? " none" : "");
  if (findings->len == 0) {
    show_excuse (summary);
    show_categories (summary);
  }
  while (findings->len > 0 && n_lines < MAX_FINDINGS) {
    JsonObject *first = g_ptr_array_remove_index (findings, 0);
    guint n_alike = remove_alike (findings, first);

    app_print ("  %u. %s", ++n_lines, profpipe_member_get_text (first, "title"));
    if (n_alike > 0)
      app_print ("     Likewise on %u more device%s.", n_alike, n_alike == 1 ? "" : "s");
    if (n_lines == 1)
      show_advice (profpipe_member_get_text (first, "advice"));
  }
  if (findings->len > 0)
    app_print ("  and %u more in summary.json", findings->len);
}

static void
show_health (JsonObject *summary)
{
  g_autoptr (GPtrArray) health = member_list_objects (summary, "health");
  guint count = health->len;

  if (!json_object_has_member (summary, "health"))
    return;
  app_print ("Health: %u problem%s", count, count == 1 ? "" : "s");
  for (guint i = 0; i < MIN (count, MAX_HEALTH_LINES); i++) {
    const char *file = profpipe_member_get_text (health->pdata[i], "file");
    const char *slash = strrchr (file, '/');

    app_print ("  %s%s%s", slash != NULL ? slash + 1 : file, *file != '\0' ? ": " : "",
               profpipe_member_get_text (health->pdata[i], "problem"));
  }
  if (count > MAX_HEALTH_LINES)
    app_print ("  and %u more in summary.json", count - MAX_HEALTH_LINES);
}

static void
show_files (const AppTask *task, gboolean has_summary)
{
  g_autoptr (GString) line = g_string_new (NULL);

  app_print ("Results in %s", task->output);
  for (guint i = 0; i < task->stages->len; i++) {
    const AppStage *stage = task->stages->pdata[i];

    if (stage->end == NULL)
      continue;

    g_autoptr (GPtrArray) files = member_list_texts (stage->end, "files");
    for (guint j = 0; j < files->len; j++)
      flow_item (line, files->pdata[j]);
  }
  if (has_summary)
    flow_item (line, "summary.json");
  flow_item (line, NULL);
}

static JsonObject *
read_summary (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "summary.json", NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);

  if (file == NULL || g_mapped_file_get_length (file) == 0)
    return NULL;

  /* The steps are not shown, and as a tree they could outgrow the budget of memory. */
  const char *text = g_mapped_file_get_contents (file);
  gsize size = g_mapped_file_get_length (file), length = 0;
  const char *steps = profpipe_json_find (text, size, "steps", &length);
  g_autoptr (GString) rest = g_string_new_len (text, steps != NULL ? steps - text : (gssize) size);
  if (steps != NULL)
    g_string_append_len (g_string_append (rest, "[]"), steps + length,
                         text + size - steps - (gssize) length);
  return app_event_parse (rest->str);
}

static void
show_task (const AppTask *task)
{
  /* After a fault of the whole task, a summary in the folder may be an earlier run's. */
  if (task->message != NULL)
    return;

  g_autoptr (JsonObject) summary = read_summary (task->output);
  app_print ("%s: %s (%.2f s)", task->capture, describe_exit (task), task->seconds);
  show_stages (task);
  if (summary != NULL) {
    show_breakdown (summary);
    show_steps (summary);
    show_findings (summary);
    show_health (summary);
  }
  show_files (task, summary != NULL);
}

/* Of many captures, only those with trouble get a line, if one folder holds all the results. */
static void
show_tasks (const AppPlan *plan)
{
  gboolean brief = plan->tasks->len > MAX_CAPTURE_LINES && plan->output != NULL;
  guint counts[PROFPIPE_EXIT_REGRESSION + 1] = { 0 };
  guint n_unchanged = 0;

  for (guint i = 0; i < plan->tasks->len; i++) {
    const AppTask *task = plan->tasks->pdata[i];

    counts[task->exit]++;
    n_unchanged += task->unchanged;
    if (brief && task->exit == PROFPIPE_EXIT_OK)
      continue;
    if (task->unchanged)
      app_print ("%s: %s (unchanged, so skipped)", task->capture, describe_exit (task));
    else
      app_print ("%s: %s (%.2f s)", task->capture, describe_exit (task), task->seconds);
    if (task->message == NULL)
      app_print ("  results in %s", task->output);
  }

  guint n_read = counts[PROFPIPE_EXIT_OK] + counts[PROFPIPE_EXIT_DAMAGED];
  app_print ("%u captures: %u done, %u damaged, %u failed", plan->tasks->len,
             counts[PROFPIPE_EXIT_OK], counts[PROFPIPE_EXIT_DAMAGED], plan->tasks->len - n_read);
  if (n_unchanged > 0)
    app_print ("Skipped %u unchanged since an earlier run; --redo analyses them again",
               n_unchanged);
  if (brief && n_read > 0)
    app_print ("Results in %s", plan->output);
}

static void
show_cluster (const AppTask *cluster)
{
  g_autoptr (JsonObject) summary = cluster->message == NULL ? read_summary (cluster->output) : NULL;

  if (summary == NULL)
    return;
  app_print ("Cluster step: %s (%.2f s)", describe_exit (cluster), cluster->seconds);
  if (*profpipe_member_get_text (summary, "missing_ranks") != '\0')
    app_print ("Missing ranks: %s", profpipe_member_get_text (summary, "missing_ranks"));
  show_findings (summary);
  show_health (summary);
  show_files (cluster, TRUE);
}

void
cli_show_closing_screen (const AppPlan *plan)
{
  if (plan->tasks->len == 1)
    show_task (plan->tasks->pdata[0]);
  else
    show_tasks (plan);
  if (plan->cluster != NULL)
    show_cluster (plan->cluster);
}
