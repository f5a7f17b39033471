/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/record-private.h"

#include <string.h>

#include "pipeline/events-private.h"

#define PROGRESS_MICROSECONDS 40000

G_DEFINE_FINAL_TYPE (ProfpipeRecord, profpipe_record, G_TYPE_OBJECT)

static void
product_clear (gpointer data)
{
  ProfpipeProduct *product = data;

  g_free (product->name);
  g_object_unref (product->object);
}

static void
report_clear (gpointer data)
{
  ProfpipeReport *report = data;

  g_free (report->path);
  g_free (report->text);
}

static void
member_clear (gpointer data)
{
  ProfpipeMember *member = data;

  g_free (member->key);
  profpipe_storage_free (member->json);
}

static void
view_clear (gpointer data)
{
  ProfpipeView *view = data;

  g_ptr_array_unref (view->products);
  g_object_unref (view->timeline);
}

static void
profpipe_record_finalize (GObject *object)
{
  ProfpipeRecord *self = PROFPIPE_RECORD (object);

  profpipe_reporter_detach (self->reporter);
  g_object_unref (self->reporter);
  g_clear_pointer (&self->events, g_async_queue_unref);
  g_array_unref (self->products);
  g_array_unref (self->reports);
  g_array_unref (self->members);
  g_array_unref (self->views);
  g_array_unref (self->files);
  g_free (self->name);
  g_free (self->message);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (profpipe_record_parent_class)->finalize (object);
}

static void
profpipe_record_class_init (ProfpipeRecordClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_record_finalize;
}

static GArray *
new_array (guint element_size, GDestroyNotify clear)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);

  g_array_set_clear_func (array, clear);
  return array;
}

static void
profpipe_record_init (ProfpipeRecord *self)
{
  g_mutex_init (&self->lock);
  self->products = new_array (sizeof (ProfpipeProduct), product_clear);
  self->reports = new_array (sizeof (ProfpipeReport), report_clear);
  self->members = new_array (sizeof (ProfpipeMember), member_clear);
  self->views = new_array (sizeof (ProfpipeView), view_clear);
  self->files = profpipe_files_new ();
}

static void
on_report (ProfpipeSeverity severity, const char *code, const char *path, const char *text,
           gpointer data)
{
  ProfpipeRecord *self = data;

  profpipe_record_add_report (self, severity, code, path, text);
  if (self->events != NULL && severity != PROFPIPE_SEVERITY_LOG)
    g_async_queue_push (self->events, profpipe_event_report (self->name, severity, path, text));
}

static void
on_progress (double fraction, gsize done, gsize total, gpointer data)
{
  ProfpipeRecord *self = data;

  if (self->events == NULL || !(fraction >= self->fraction + 0.01) || self->fraction >= 1)
    return;

  /* Each event wakes two processes, and a quick stage would send a hundred within a blink. */
  gint64 now = g_get_monotonic_time ();
  if (now < self->next_progress && fraction < 1)
    return;
  self->next_progress = now + PROGRESS_MICROSECONDS;
  self->fraction = MIN (fraction, 1);
  g_async_queue_push (self->events,
                      profpipe_event_progress (self->name, self->fraction, done, total));
}

ProfpipeRecord *
profpipe_record_new (const char *name, guint position, guint rank, const ProfpipeSetting *setting,
                     GCancellable *cancellable)
{
  static const ProfpipeReporterSink sink = { on_report, on_progress };
  ProfpipeRecord *self = g_object_new (PROFPIPE_TYPE_RECORD, NULL);

  self->name = g_strdup (name);
  self->position = position;
  self->rank = rank;
  self->events = setting->events != NULL ? g_async_queue_ref (setting->events) : NULL;
  self->reporter = profpipe_reporter_new (&sink, self, setting->jobs, cancellable);
  return self;
}

void
profpipe_record_add_product (ProfpipeRecord *self, const char *name, GObject *object)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  ProfpipeProduct product = { g_strdup (name), g_object_ref (object) };

  g_array_append_val (self->products, product);
}

void
profpipe_record_add_report (ProfpipeRecord *self, ProfpipeSeverity severity, const char *code,
                            const char *path, const char *text)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *usual =
      severity == PROFPIPE_SEVERITY_DAMAGE ? PROFPIPE_HEALTH_DAMAGED_INPUT : PROFPIPE_HEALTH_GAP;
  ProfpipeReport report = { severity,
                            g_intern_string (code != NULL && *code != '\0' ? code : usual),
                            g_strdup (path != NULL ? path : ""), g_strdup (text) };

  g_array_append_val (self->reports, report);
}

static ProfpipeMember *
ensure_member (ProfpipeRecord *self, const char *key)
{
  guint place = 0;

  while (place < self->members->len &&
         strcmp (g_array_index (self->members, ProfpipeMember, place).key, key) != 0)
    place++;
  if (place == self->members->len)
    g_array_append_vals (self->members, &(ProfpipeMember){ .key = g_strdup (key) }, 1);
  return &g_array_index (self->members, ProfpipeMember, place);
}

static void
replace_from (ProfpipeMember *member, gsize offset, const GString *json)
{
  member->length = offset + json->len;
  member->json = profpipe_storage_reserve (member->json, member->length + 1, 1);
  memcpy (member->json + offset, json->str, json->len + 1);
}

void
profpipe_record_set_member (ProfpipeRecord *self, const char *key, JsonNode *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GString) json = g_string_new (NULL);

  profpipe_append_json_node (json, value);
  replace_from (ensure_member (self, key), 0, json);
}

void
profpipe_record_append_member (ProfpipeRecord *self, const char *key, JsonNode *entry)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  ProfpipeMember *member = ensure_member (self, key);
  gboolean has_entries = member->length > strlen ("[]") && *member->json == '[';
  g_autoptr (GString) json = g_string_new (has_entries ? "," : "[");

  profpipe_append_json_node (json, entry);
  replace_from (member, has_entries ? member->length - 1 : 0, g_string_append_c (json, ']'));
}

gboolean
profpipe_record_has_product (ProfpipeRecord *self, const char *name)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < self->products->len && profpipe_record_counts (self); i++)
    if (name == NULL || strcmp (g_array_index (self->products, ProfpipeProduct, i).name, name) == 0)
      return TRUE;
  return FALSE;
}

gboolean
profpipe_record_is_damaged (ProfpipeRecord *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < self->reports->len; i++)
    if (g_array_index (self->reports, ProfpipeReport, i).severity == PROFPIPE_SEVERITY_DAMAGE)
      return TRUE;
  return FALSE;
}

gboolean
profpipe_record_counts (const ProfpipeRecord *self)
{
  return self->state == PROFPIPE_STATE_OPEN || self->state == PROFPIPE_STATE_DONE;
}

void
profpipe_record_conclude (ProfpipeRecord *self, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (error == NULL) {
    self->state = PROFPIPE_STATE_DONE;
    return;
  }
  self->state = g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT)
                    ? PROFPIPE_STATE_SKIPPED
                    : PROFPIPE_STATE_FAILED;
  g_free (self->message);
  self->message = g_strdup_printf ("%s: %s", self->name, error->message);
}

void
profpipe_record_withdraw (ProfpipeRecord *self, const GError *cause)
{
  if (self->state == PROFPIPE_STATE_OPEN)
    profpipe_record_conclude (self, cause);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_array_set_size (self->members, 0);
  for (guint i = self->products->len; i-- > 0;)
    if (strcmp (g_array_index (self->products, ProfpipeProduct, i).name,
                PROFPIPE_PRODUCT_FINDINGS) == 0)
      g_array_remove_index (self->products, i);
}

int
profpipe_record_compare_positions (gconstpointer a, gconstpointer b)
{
  return (int) (*(ProfpipeRecord *const *) a)->position -
         (int) (*(ProfpipeRecord *const *) b)->position;
}

int
profpipe_record_compare_ranks (gconstpointer a, gconstpointer b)
{
  return (int) (*(ProfpipeRecord *const *) a)->rank - (int) (*(ProfpipeRecord *const *) b)->rank;
}

const char *
profpipe_state_name (ProfpipeState state)
{
  static const char *const names[] = { "open", "done", "skipped", "failed" };

  return names[state];
}

const char *
profpipe_severity_name (ProfpipeSeverity severity)
{
  static const char *const names[] = { "log", "notice", "gap", "damage" };

  return names[severity];
}
