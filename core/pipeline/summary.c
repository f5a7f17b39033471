/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/summary-private.h"

#include <string.h>

#include "pipeline/events-private.h"
#include "pipeline/manifest-private.h"

#define OPENING "{\"format\":1,\"generator\":\"profpipe\""
#define INDENT "    " /* as profpipe_append_json_indented() writes it */

typedef struct {
  const char *capture;
  const char *output;
} Places;

gboolean
profpipe_summary_is_reserved (const char *key)
{
  static const char *const keys[] = { "format", "generator",     "health", "stages",
                                      "files",  "earlier_files", NULL };

  return g_strv_contains (keys, key);
}

void
profpipe_strip_folder (GString *text, const char *folder)
{
  g_autofree char *prefix = g_strconcat (folder, "/", NULL);

  if (folder != NULL && strlen (folder) > 1)
    g_string_replace (text, prefix, "", 0);
}

/* The summary must not depend on where the capture or the results lie. */
static void
append_relative (GString *out, const char *key, const char *original, const Places *places)
{
  g_autoptr (GString) text = g_string_new (original);
  g_autofree char *name = g_path_get_basename (places->capture);
  gboolean output_first =
      places->output != NULL && strlen (places->output) > strlen (places->capture);

  if (output_first)
    profpipe_strip_folder (text, places->output);
  profpipe_strip_folder (text, places->capture);
  g_string_replace (text, places->capture, name, 0);
  if (!output_first)
    profpipe_strip_folder (text, places->output);
  profpipe_append_json_pair (out, key, text->str);
}

static ProfpipeMember *
find_member (GArray *members, const char *key)
{
  for (guint i = 0; i < members->len; i++)
    if (strcmp (g_array_index (members, ProfpipeMember, i).key, key) == 0)
      return &g_array_index (members, ProfpipeMember, i);
  return NULL;
}

/* The members that count, in their order. Their texts stay the records'. */
static GArray *
list_members (GPtrArray *unsorted)
{
  g_autoptr (GPtrArray) records = g_ptr_array_new ();
  GArray *members = g_array_new (FALSE, FALSE, sizeof (ProfpipeMember));

  g_ptr_array_extend (records, unsorted, NULL, NULL);
  g_ptr_array_sort (records, profpipe_record_compare_ranks);
  for (guint i = 0; i < records->len; i++) {
    ProfpipeRecord *record = records->pdata[i];
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

    for (guint j = 0; j < record->members->len && profpipe_record_counts (record); j++) {
      const ProfpipeMember *member = &g_array_index (record->members, ProfpipeMember, j);
      ProfpipeMember *known = find_member (members, member->key);

      if (known != NULL)
        *known = *member;
      else if (!profpipe_summary_is_merged (member->key))
        g_array_append_vals (members, member, 1);
    }
  }
  return members;
}

const char *
profpipe_summary_peek (GPtrArray *records, const char *key, gsize *length)
{
  g_autoptr (GArray) members = list_members (records);
  const ProfpipeMember *member = find_member (members, key);

  *length = member != NULL ? member->length : 0;
  return member != NULL ? member->json : NULL;
}

static void
append_problem (GString *out, const char *stage, const char *severity, const char *code,
                const char *path, const char *text, const Places *places)
{
  profpipe_append_json_comma (out);
  append_relative (g_string_append_c (out, '{'), "file", path, places);
  append_relative (out, "problem", text, places);
  profpipe_append_json_pair (out, "severity", severity);
  profpipe_append_json_pair (out, "stage", stage);
  profpipe_append_json_pair (out, "code", code);
  g_string_append_c (out, '}');
}

/* Several stages may read one file, and meet the same fault in it. */
static gboolean
is_new (GHashTable *told, const ProfpipeReport *report)
{
  return report->path == NULL || *report->path == '\0' ||
         g_hash_table_add (
             told, g_strdup_printf ("%d %s\n%s", report->severity, report->path, report->text));
}

static void
append_health (GString *out, ProfpipeRecord *record, GHashTable *told, const Places *places)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->reports->len; i++) {
    const ProfpipeReport *report = &g_array_index (record->reports, ProfpipeReport, i);

    if (report->severity >= PROFPIPE_SEVERITY_GAP && is_new (told, report))
      append_problem (out, record->name, profpipe_severity_name (report->severity), report->code,
                      report->path, report->text, places);
  }
  if (record->state == PROFPIPE_STATE_FAILED)
    append_problem (out, record->name, "failure", PROFPIPE_HEALTH_STAGE_FAILED, "", record->message,
                    places);
}

static void
append_stage (GString *out, const ProfpipeRecord *record, const Places *places)
{
  if (record->state == PROFPIPE_STATE_OPEN || strcmp (record->name, PROFPIPE_RUN_RECORD) == 0)
    return;
  profpipe_append_json_comma (out);
  profpipe_append_json_pair (g_string_append_c (out, '{'), "name", record->name);
  profpipe_append_json_pair (out, "state", profpipe_state_name (record->state));
  append_relative (out, "message", record->message, places);
  g_string_append_c (out, '}');
}

static void
append_file_list (GString *out, const char *key, const GArray *files)
{
  profpipe_append_json_key (out, key);
  g_string_append_c (out, '[');
  for (guint i = 0; i < files->len; i++) {
    const ProfpipeFile *file = &g_array_index (files, ProfpipeFile, i);

    profpipe_append_json_comma (out);
    profpipe_append_json_pair (g_string_append_c (out, '{'), "name", file->name);
    g_string_append_printf (out, ",\"size\":%" G_GUINT64_FORMAT "}", file->size);
  }
  g_string_append_c (out, ']');
}

static void
append_files (GString *out, GPtrArray *records)
{
  g_autoptr (GArray) written = g_array_new (FALSE, FALSE, sizeof (ProfpipeFile));

  for (guint i = 0; i < records->len; i++) {
    const GArray *files = ((ProfpipeRecord *) records->pdata[i])->files;

    g_array_append_vals (written, files->data, files->len);
  }
  append_file_list (out, "files", written);
}

/* The members that profpipe fills in itself, and the closing brace. */
static void
append_own_members (GString *out, GPtrArray *records, const char *capture, ProfpipeFolder *folder)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  g_autoptr (GHashTable) told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Places places = { capture, folder != NULL ? profpipe_folder_get_path (folder) : NULL };

  g_ptr_array_extend (sorted, records, NULL, NULL);
  g_ptr_array_sort (sorted, profpipe_record_compare_positions);
  profpipe_summary_append_findings (out, sorted);
  g_string_append (out, ",\"health\":[");
  for (guint i = 0; i < sorted->len; i++)
    append_health (out, sorted->pdata[i], told, &places);
  g_string_append (out, "],\"stages\":[");
  for (guint i = 0; i < sorted->len; i++)
    append_stage (out, sorted->pdata[i], &places);
  g_string_append_c (out, ']');
  if (folder != NULL)
    append_files (out, sorted);
  g_string_append_c (out, '}');
}

GString *
profpipe_summary_format (GPtrArray *records, const char *capture, const char *omitted)
{
  g_autoptr (GArray) members = list_members (records);
  GString *out = g_string_new (OPENING);

  for (guint i = 0; i < members->len; i++) {
    const ProfpipeMember *member = &g_array_index (members, ProfpipeMember, i);

    if (g_strcmp0 (member->key, omitted) == 0)
      continue;
    profpipe_append_json_key (out, member->key);
    g_string_append_len (out, member->json, (gssize) member->length);
  }
  append_own_members (out, records, capture, NULL);
  return out;
}

/* Moves `part` to the end of `whole`, whose text is a block of the column allocator. */
static void
move_part (GString *whole, GString *part)
{
  whole->str = profpipe_storage_reserve (whole->str, whole->len + part->len, 1);
  memcpy (whole->str + whole->len, part->str, part->len);
  whole->len += part->len;
  g_string_truncate (part, 0);
}

/* A list goes entry by entry, as it may be larger than the budget of memory. */
static void
indent_member (GString *whole, GString *part, const ProfpipeMember *member)
{
  gsize position = 0, length = 0;
  const char *entry = NULL;

  profpipe_append_json_string (g_string_append (part, ",\n" INDENT), member->key, -1);
  g_string_append (part, ": ");
  if (*member->json != '[' || member->length == strlen ("[]")) {
    profpipe_append_json_indented (part, member->json, (gssize) member->length, 1);
    return;
  }
  for (char mark = '['; (entry = profpipe_json_next (member->json, member->length, &position, NULL,
                                                     NULL, &length)) != NULL;
       mark = ',') {
    g_string_append (g_string_append_c (part, mark), "\n" INDENT INDENT);
    profpipe_append_json_indented (part, entry, (gssize) length, 2);
    move_part (whole, part);
  }
  g_string_append (part, "\n" INDENT "]");
}

gboolean
profpipe_summary_write (GPtrArray *records, const ProfpipeSetting *setting, GError **error)
{
  g_autoptr (GArray) members = list_members (records);
  g_autoptr (GString) own = g_string_new (" ");
  g_autoptr (GString) part = g_string_new (NULL);
  GString whole = { 0 };

  profpipe_append_json_indented (part, OPENING, -1, 0);
  for (guint i = 0; i < members->len; i++)
    indent_member (&whole, part, &g_array_index (members, ProfpipeMember, i));
  append_own_members (own, records, setting->capture, setting->folder);
  profpipe_append_json_indented (part, own->str, (gssize) own->len, 1);
  move_part (&whole, g_string_append_c (part, '\n'));

  gboolean is_written =
      profpipe_folder_write (setting->folder, PROFPIPE_SUMMARY_NAME, &whole, error);
  profpipe_storage_free (whole.str);
  return is_written;
}
