/* SPDX-License-Identifier: Apache-2.0 */
/* A context's life from the call of its stage to its end, and what the stage tells. */
#include "pipeline/context-private.h"

#include "io/output-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/summary-private.h"
#include "pipeline/values-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeContext, profpipe_context, G_TYPE_OBJECT)

static void
profpipe_context_finalize (GObject *object)
{
  ProfpipeContext *self = PROFPIPE_CONTEXT (object);

  g_ptr_array_unref (self->outputs);
  g_ptr_array_unref (self->feeding);
  g_ptr_array_unref (self->earlier);
  g_clear_object (&self->folder);
  g_clear_object (&self->run_record);
  g_clear_object (&self->description);
  g_clear_error (&self->misuse);
  g_free (self->capture);
  g_free (self->suggestion);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (profpipe_context_parent_class)->finalize (object);
}

static void
profpipe_context_class_init (ProfpipeContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_context_finalize;
}

static void
profpipe_context_init (ProfpipeContext *self)
{
  g_mutex_init (&self->lock);
  self->earlier = g_ptr_array_new_with_free_func (g_object_unref);
  self->feeding = g_ptr_array_new ();
  self->outputs = g_ptr_array_new_with_free_func (g_object_unref);
}

ProfpipeContext *
profpipe_context_new (const ProfpipeSetting *setting, ProfpipeRecord *record,
                      ProfpipeDescription *description)
{
  ProfpipeContext *self = g_object_new (PROFPIPE_TYPE_CONTEXT, NULL);

  self->capture = g_strdup (setting->capture);
  self->first_step = setting->first_step;
  self->last_step = setting->last_step;
  self->step_marker = setting->step_marker;
  self->demand = setting->demand;
  self->forgoes_flows = setting->forgoes_flows;
  g_set_object (&self->folder, setting->folder);
  g_set_object (&self->run_record, setting->run_record);
  g_set_object (&self->description, description);
  profpipe_context_turn_record (self, record);
  return self;
}

ProfpipeContext *
profpipe_context_new_for_reading (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *real = profpipe_real_path (path);
  ProfpipeSetting setting = { .capture = real, .jobs = 1 };
  g_autoptr (ProfpipeRecord) record = profpipe_record_new ("reader", 0, 0, &setting, NULL);

  return profpipe_context_new (&setting, record, NULL);
}

void
profpipe_context_follow (ProfpipeContext *self, ProfpipeRecord *earlier, gboolean feeds)
{
  g_ptr_array_add (self->earlier, g_object_ref (earlier));
  if (feeds && earlier->state == PROFPIPE_STATE_FAILED && self->failed_feeder == NULL)
    self->failed_feeder = earlier;
  if (feeds && profpipe_record_counts (earlier)) {
    g_ptr_array_add (self->feeding, earlier);
    g_ptr_array_sort (self->feeding, profpipe_record_compare_positions);
  }
}

void
profpipe_context_turn_record (ProfpipeContext *self, ProfpipeRecord *next)
{
  self->record = next;
  profpipe_context_follow (self, next, TRUE);
}

void
profpipe_context_note_misuse (ProfpipeContext *self, const char *format, ...)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  va_list arguments;

  va_start (arguments, format);
  if (self->misuse == NULL)
    self->misuse = g_error_new_valist (PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, format, arguments);
  va_end (arguments);
}

const char *
profpipe_context_get_capture (ProfpipeContext *self)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);

  return self->capture;
}

/* A stage may have read the list and added to it, so what is there already does not count. */
static void
add_to_merged_member (ProfpipeContext *self, const char *key, JsonNode *value)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeFindings) checked = profpipe_summary_read_findings (key, value, &error);

  if (checked == NULL) {
    profpipe_context_note_misuse (self, "%s", error->message);
    return;
  }

  g_autoptr (JsonNode) added = json_node_alloc ();
  g_autoptr (JsonArray) news = json_array_new ();
  json_node_init_array (added, news);
  profpipe_record_set_member (self->record, key, added);

  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (self);
  JsonArray *known = profpipe_member_get_array (json_node_get_object (summary), key);
  JsonArray *given = json_node_get_array (value);
  for (guint i = 0; i < json_array_get_length (given); i++) {
    JsonNode *entry = json_array_get_element (given, i);
    gboolean is_known = FALSE;

    for (guint j = 0; j < json_array_get_length (known) && !is_known; j++)
      is_known = json_node_equal (entry, json_array_get_element (known, j));
    if (!is_known)
      json_array_add_element (news, json_node_copy (entry));
  }
  profpipe_record_set_member (self->record, key, added);
  if (self->is_hook || (self->description != NULL &&
                        !profpipe_description_has (self->description, PROFPIPE_TRAIT_GIVES,
                                                   PROFPIPE_PRODUCT_FINDINGS)))
    profpipe_context_report (
        self, PROFPIPE_SEVERITY_NOTICE, NULL,
        "what it sets as '%s' is added to summary.json, but the report and the "
        "database may lack it; a parser that gives 'findings' reaches them all",
        key);
}

void
profpipe_context_set_summary (ProfpipeContext *self, const char *key, JsonNode *value)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (key != NULL);
  g_return_if_fail (value != NULL);

  if (profpipe_summary_is_reserved (key))
    profpipe_context_note_misuse (
        self, "it sets '%s' of summary.json, which profpipe fills in itself", key);
  else if (profpipe_summary_is_merged (key))
    add_to_merged_member (self, key, value);
  else
    profpipe_record_set_member (self->record, key, value);
}

void
profpipe_context_append_summary (ProfpipeContext *self, const char *key, JsonNode *entry)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self) && key != NULL && entry != NULL);

  if (profpipe_summary_is_reserved (key) || profpipe_summary_is_merged (key))
    profpipe_context_note_misuse (
        self, "it appends to '%s' of summary.json, which profpipe fills in itself", key);
  else
    profpipe_record_append_member (self->record, key, entry);
}

const char *
profpipe_context_peek_summary (ProfpipeContext *self, const char *key, gsize *length)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self) && key != NULL && length != NULL, NULL);

  return profpipe_summary_peek (self->earlier, key, length);
}

JsonNode *
profpipe_context_dup_summary (ProfpipeContext *self)
{
  return profpipe_context_dup_summary_without (self, NULL);
}

JsonNode *
profpipe_context_dup_summary_without (ProfpipeContext *self, const char *key)
{
  g_autoptr (GString) text = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);

  text = profpipe_summary_format (self->earlier, self->capture, key);
  return json_from_string (text->str, NULL);
}

void
profpipe_context_set_progress (ProfpipeContext *self, double fraction)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));

  profpipe_reporter_set_progress (self->record->reporter, fraction);
}

gboolean
profpipe_context_call (ProfpipeContext *self, GObject *stage, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GError) failure = NULL;

  self->is_hook = profpipe_stage_type_is_hook (G_OBJECT_TYPE (stage));
  profpipe_stage_call (stage, self, cancellable, &failure);
  profpipe_reporter_tell_totals (self->record->reporter);
  if (self->misuse != NULL) {
    g_clear_error (&failure);
    failure = g_error_copy (self->misuse);
  }
  for (guint i = 0; i < self->outputs->len && failure == NULL; i++)
    profpipe_output_finish (self->outputs->pdata[i], NULL, &failure);
  if (failure == NULL)
    return TRUE;

  g_mutex_lock (&self->record->lock);
  g_array_set_size (self->record->products, 0);
  g_mutex_unlock (&self->record->lock);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

void
profpipe_context_conclude (ProfpipeContext *self, GError **error)
{
  g_mutex_lock (&self->lock);
  self->concluded = TRUE;
  g_mutex_unlock (&self->lock);

  if (*error == NULL)
    profpipe_folder_commit (self->folder, self->outputs, self->record->files, error);
  for (guint i = 0; i < self->outputs->len; i++)
    profpipe_output_discard (self->outputs->pdata[i]);
  profpipe_record_conclude (self->record, *error);
}
