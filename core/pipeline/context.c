/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/context-private.h"

#include <string.h>

#include "io/input-private.h"
#include "io/json-private.h"
#include "io/output-private.h"
#include "model/timeline-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/summary-private.h"

struct _ProfpipeContext {
  GObject parent_instance;

  char *capture;
  ProfpipeFolder *folder;
  guint first_step, last_step;
  ProfpipeDescription *description;
  ProfpipeRecord *record;
  GPtrArray *earlier; /* the records that it follows, and its own */
  GPtrArray *feeding; /* those of them whose products it sees, in pipeline order */

  GMutex lock; /* guards the rest, as a stage may have threads, or be abandoned */
  GPtrArray *outputs;
  gboolean concluded;
  GError *misuse;
  char *suggestion;
};

G_DEFINE_FINAL_TYPE (ProfpipeContext, profpipe_context, G_TYPE_OBJECT)

static void
profpipe_context_finalize (GObject *object)
{
  ProfpipeContext *self = PROFPIPE_CONTEXT (object);

  g_ptr_array_unref (self->outputs);
  g_ptr_array_unref (self->feeding);
  g_ptr_array_unref (self->earlier);
  g_clear_object (&self->folder);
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
  g_set_object (&self->folder, setting->folder);
  g_set_object (&self->description, description);
  profpipe_context_turn_record (self, record);
  return self;
}

void
profpipe_context_follow (ProfpipeContext *self, ProfpipeRecord *earlier, gboolean feeds)
{
  g_ptr_array_add (self->earlier, g_object_ref (earlier));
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

/* Many functions cannot return an error, so a misuse is kept and fails the stage at its end. */
G_GNUC_PRINTF (2, 3)
static void
note_misuse (ProfpipeContext *self, const char *format, ...)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  va_list arguments;

  va_start (arguments, format);
  if (self->misuse == NULL)
    self->misuse = g_error_new_valist (PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, format, arguments);
  va_end (arguments);
}

static char *
resolve (ProfpipeContext *self, const char *path)
{
  g_autofree char *parent = NULL;

  if (g_path_is_absolute (path))
    return g_strdup (path);
  if (g_file_test (self->capture, G_FILE_TEST_IS_DIR))
    return g_build_filename (self->capture, path, NULL);
  parent = g_path_get_dirname (self->capture);
  return g_build_filename (parent, path, NULL);
}

const char *
profpipe_context_get_capture (ProfpipeContext *self)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);

  return self->capture;
}

ProfpipeInput *
profpipe_context_open_input (ProfpipeContext *self, const char *path, ProfpipeInputMode mode,
                             GError **error)
{
  g_autofree char *full = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  full = resolve (self, path);
  if (self->folder != NULL)
    profpipe_folder_protect (self->folder, full);
  return profpipe_input_new (full, mode, self->record->reporter, error);
}

JsonNode *
profpipe_context_read_json (ProfpipeContext *self, const char *path, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (self, path, PROFPIPE_INPUT_TEXT, error);

  return input != NULL ? profpipe_json_parse_input (input, error) : NULL;
}

static gboolean
gives (ProfpipeContext *self, const char *product)
{
  return self->description == NULL ||
         profpipe_description_has (self->description, PROFPIPE_TRAIT_GIVES, product);
}

static gboolean
reads (ProfpipeContext *self, const char *product)
{
  return self->description == NULL || profpipe_description_reads (self->description, product);
}

void
profpipe_context_add (ProfpipeContext *self, const char *product, gpointer object)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (product != NULL);
  g_return_if_fail (G_IS_OBJECT (object));

  if (!gives (self, product)) {
    note_misuse (self, "it adds the product '%s', which its description does not give", product);
    return;
  }
  if (strcmp (product, PROFPIPE_IS_TABLE (object) ? PROFPIPE_PRODUCT_TIMELINE
                                                  : PROFPIPE_PRODUCT_TABLES) == 0) {
    note_misuse (self, "it adds a %s to the product '%s', which holds none",
                 G_OBJECT_TYPE_NAME (object), product);
    return;
  }
  profpipe_product_freeze (object);
  profpipe_record_add_product (self->record, product, object);
}

/* Adds what the context sees of `record` under the name `product`, or under any name. */
static void
gather (ProfpipeContext *self, ProfpipeRecord *record, const char *product, GPtrArray *objects)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->products->len; i++) {
    const ProfpipeProduct *filed = &g_array_index (record->products, ProfpipeProduct, i);

    if ((product == NULL || strcmp (filed->name, product) == 0) &&
        (record == self->record || reads (self, filed->name)))
      g_ptr_array_add (objects, filed->object);
  }
}

GPtrArray *
profpipe_context_list (ProfpipeContext *self, const char *product)
{
  GPtrArray *objects;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (product != NULL, NULL);

  if (!reads (self, product) && !gives (self, product))
    note_misuse (self, "it reads the product '%s', which its description neither needs nor wants",
                 product);
  objects = g_ptr_array_new ();
  for (guint i = 0; i < self->feeding->len; i++)
    gather (self, self->feeding->pdata[i], product, objects);
  return objects;
}

ProfpipeTimeline *
profpipe_context_get_timeline (ProfpipeContext *self)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (self, PROFPIPE_PRODUCT_TIMELINE);

  return products != NULL ? profpipe_timeline_new (products) : NULL;
}

ProfpipeTable *
profpipe_context_find_table (ProfpipeContext *self, const char *name)
{
  g_autoptr (GPtrArray) records = NULL;
  g_autoptr (GPtrArray) objects = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  records = g_ptr_array_copy (self->feeding, NULL, NULL);
  objects = g_ptr_array_new ();
  g_ptr_array_sort (records, profpipe_record_compare_ranks);
  for (guint i = 0; i < records->len; i++)
    gather (self, records->pdata[i], NULL, objects);
  for (guint i = objects->len; i-- > 0;)
    if (PROFPIPE_IS_TABLE (objects->pdata[i]) &&
        strcmp (profpipe_table_get_name (objects->pdata[i]), name) == 0)
      return objects->pdata[i];
  return NULL;
}

gboolean
profpipe_context_get_step_range (ProfpipeContext *self, guint *first, guint *last)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), FALSE);

  if (first != NULL)
    *first = self->first_step;
  if (last != NULL)
    *last = self->last_step;
  return self->first_step > 0;
}

gboolean
profpipe_context_select_steps (ProfpipeContext *self, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = NULL;
  g_autoptr (GPtrArray) products = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), FALSE);

  if (self->first_step == 0)
    return TRUE;
  timeline = profpipe_context_get_timeline (self);
  products = profpipe_timeline_select_steps (timeline, self->first_step, self->last_step, error);
  for (guint i = 0; products != NULL && i < products->len; i++)
    profpipe_context_add (self, PROFPIPE_PRODUCT_TIMELINE, products->pdata[i]);
  return products != NULL;
}

static gboolean
writes (ProfpipeContext *self, const char *name)
{
  const char *const *pattern = profpipe_description_list (self->description, PROFPIPE_TRAIT_WRITES);

  while (*pattern != NULL && !g_pattern_match_simple (*pattern, name))
    pattern++;
  return *pattern != NULL;
}

static ProfpipeOutput *
add_output (ProfpipeContext *self, const char *name, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *obstacle = self->concluded ? "the stage has ended" : NULL;
  ProfpipeOutput *output;

  for (guint i = 0; i < self->outputs->len; i++)
    if (strcmp (profpipe_output_get_name (self->outputs->pdata[i]), name) == 0)
      obstacle = "the stage has already begun it";
  if (obstacle != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "cannot create %s: %s", name,
                 obstacle);
    return NULL;
  }
  output = profpipe_folder_create (self->folder, self->record->name, name, self->record->reporter,
                                   error);
  if (output != NULL)
    g_ptr_array_add (self->outputs, output);
  return output;
}

ProfpipeOutput *
profpipe_context_create_output (ProfpipeContext *self, const char *name, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  if (self->description != NULL && self->folder != NULL && writes (self, name))
    return add_output (self, name, error);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
               "cannot create %s: only a stage whose description writes that file may", name);
  return NULL;
}

void
profpipe_context_suggest_output (ProfpipeContext *self, const char *folder)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (folder != NULL);

  g_mutex_lock (&self->lock);
  g_free (self->suggestion);
  self->suggestion = resolve (self, folder);
  g_mutex_unlock (&self->lock);
}

const char *
profpipe_context_get_suggestion (ProfpipeContext *self)
{
  return self->suggestion;
}

void
profpipe_context_set_summary (ProfpipeContext *self, const char *key, JsonNode *value)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (key != NULL);
  g_return_if_fail (value != NULL);

  if (profpipe_summary_is_reserved (key))
    note_misuse (self, "it sets '%s' of summary.json, which profpipe fills in itself", key);
  else
    profpipe_record_set_member (self->record, key, value);
}

JsonNode *
profpipe_context_dup_summary (ProfpipeContext *self)
{
  g_autoptr (GString) text = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);

  text = profpipe_summary_format (self->earlier, self->capture, NULL, NULL);
  return json_from_string (text->str, NULL);
}

void
profpipe_context_set_progress (ProfpipeContext *self, double fraction)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));

  profpipe_reporter_set_progress (self->record->reporter, fraction);
}

void
profpipe_context_report (ProfpipeContext *self, ProfpipeSeverity severity, const char *path,
                         const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail ((guint) severity <= PROFPIPE_SEVERITY_DAMAGE);

  if (!profpipe_reporter_admit (self->record->reporter, severity, format))
    return;
  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  profpipe_reporter_tell (self->record->reporter, severity, format, path, text);
}

void
profpipe_context_report_literal (ProfpipeContext *self, ProfpipeSeverity severity, const char *path,
                                 const char *text)
{
  g_return_if_fail (text != NULL);

  profpipe_context_report (self, severity, path, "%s", text);
}

const char *
profpipe_context_find_lack (ProfpipeContext *self)
{
  const char *const *need = profpipe_description_list (self->description, PROFPIPE_TRAIT_NEEDS);

  for (; *need != NULL; need++) {
    g_autoptr (GPtrArray) objects = profpipe_context_list (self, *need);

    if (objects->len == 0)
      break;
  }
  return *need;
}

gboolean
profpipe_context_call (ProfpipeContext *self, GObject *stage, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GError) failure = NULL;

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
