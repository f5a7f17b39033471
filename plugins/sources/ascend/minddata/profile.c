/* SPDX-License-Identifier: Apache-2.0 */
/* The tree of operators. */
#include "minddata.h"

#include <string.h>

G_DEFINE_FINAL_TYPE (MinddataProfile, minddata_profile, G_TYPE_OBJECT)

static void
operator_free (gpointer data)
{
  MinddataOperator *op = data;

  g_free (op->type);
  g_free (op->name);
  g_free (op->label);
  g_array_unref (op->child_ids);
  g_ptr_array_unref (op->children);
  g_clear_pointer (&op->fills, g_array_unref);
  g_string_free (op->advice, TRUE);
  g_free (op);
}

static void
minddata_profile_finalize (GObject *object)
{
  MinddataProfile *self = MINDDATA_PROFILE (object);

  g_free (self->number);
  g_ptr_array_unref (self->operators);
  g_ptr_array_unref (self->cpu_findings);
  g_ptr_array_unref (self->queue_findings);
  g_free (self->suggestion);
  G_OBJECT_CLASS (minddata_profile_parent_class)->finalize (object);
}

static void
minddata_profile_class_init (MinddataProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = minddata_profile_finalize;
}

static void
minddata_profile_init (MinddataProfile *self)
{
  self->operators = g_ptr_array_new_with_free_func (operator_free);
  self->cpu_findings = g_ptr_array_new_with_free_func (g_free);
  self->queue_findings = g_ptr_array_new_with_free_func (g_free);
}

MinddataProfile *
minddata_profile_new (const char *number)
{
  MinddataProfile *self = g_object_new (MINDDATA_TYPE_PROFILE, NULL);

  self->number = g_strdup (number);
  return self;
}

MinddataOperator *
minddata_profile_add (MinddataProfile *self, gint64 id, const char *type)
{
  MinddataOperator *op = g_new (MinddataOperator, 1);

  *op = (MinddataOperator){
    .id = id,
    .type = g_strdup (type),
    .name = g_strndup (type, strlen (type) - (g_str_has_suffix (type, "Op") ? 2 : 0)),
    .child_ids = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .children = g_ptr_array_new (),
    .mean_fill = MINDDATA_UNKNOWN,
    .fill_percent = MINDDATA_UNKNOWN,
    .empty_percent = MINDDATA_UNKNOWN,
    .cpu_percent = MINDDATA_UNKNOWN,
    .cpu_per_worker = MINDDATA_UNKNOWN,
    .advice = g_string_new (NULL),
  };
  op->label = g_strdup_printf ("%s(id=%" G_GINT64_FORMAT ")", op->name, id);
  g_ptr_array_add (self->operators, op);
  return op;
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const MinddataOperator *first = *(MinddataOperator *const *) a;
  const MinddataOperator *second = *(MinddataOperator *const *) b;

  return (first->id > second->id) - (first->id < second->id);
}

MinddataOperator *
minddata_profile_find (const MinddataProfile *self, gint64 id)
{
  const MinddataOperator wanted = { .id = id };
  const MinddataOperator *key = &wanted;

  if (self->operators->len == 0)
    return NULL;
  MinddataOperator **found =
      bsearch (&key, self->operators->pdata, self->operators->len, sizeof (gpointer), compare_ids);
  return found != NULL ? *found : NULL;
}

/* Takes away the operators that feed nothing, again and again. What stays is in or below a cycle.
 * `consumers` counts for each operator those that it feeds. */
static gboolean
check_cycles (MinddataProfile *self, GHashTable *consumers, GError **error)
{
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();

  for (guint i = 0; i < self->operators->len; i++)
    if (!g_hash_table_contains (consumers, self->operators->pdata[i]))
      g_ptr_array_add (taken, self->operators->pdata[i]);
  for (guint i = 0; i < taken->len; i++) {
    const GPtrArray *children = ((MinddataOperator *) taken->pdata[i])->children;
    for (guint j = 0; j < children->len; j++)
      if (--*(guint *) g_hash_table_lookup (consumers, children->pdata[j]) == 0)
        g_ptr_array_add (taken, children->pdata[j]);
  }

  for (guint i = 0; i < self->operators->len; i++) {
    const MinddataOperator *op = self->operators->pdata[i];
    const guint *count = g_hash_table_lookup (consumers, op);
    if (count != NULL && *count > 0) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                   "the operators' children form a cycle, at or above %s", op->label);
      return FALSE;
    }
  }
  return TRUE;
}

static void
adopt (MinddataOperator *op, MinddataOperator *child, GHashTable *consumers)
{
  if (child->parent == NULL) {
    child->parent = op;
    g_hash_table_insert (consumers, child, g_new0 (guint, 1));
  }
  ++*(guint *) g_hash_table_lookup (consumers, child);
  g_ptr_array_add (op->children, child);
}

gboolean
minddata_profile_link (MinddataProfile *self, GError **error)
{
  g_autoptr (GHashTable) consumers = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  g_ptr_array_sort (self->operators, compare_ids);
  for (guint i = 0; i < self->operators->len; i++) {
    MinddataOperator *op = self->operators->pdata[i];

    if (i > 0 && ((MinddataOperator *) self->operators->pdata[i - 1])->id == op->id) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                   "two operators have the id %" G_GINT64_FORMAT, op->id);
      return FALSE;
    }
    for (guint j = 0; j < op->child_ids->len; j++) {
      MinddataOperator *child =
          minddata_profile_find (self, g_array_index (op->child_ids, gint64, j));
      if (child != NULL)
        adopt (op, child, consumers);
    }
  }
  return check_cycles (self, consumers, error);
}

GPtrArray *
minddata_operator_list_inputs (const MinddataOperator *op,
                               gboolean (*counts) (const MinddataOperator *))
{
  g_autoptr (GPtrArray) waiting = g_ptr_array_copy (op->children, NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *inputs = g_ptr_array_new ();

  for (guint i = 0; i < waiting->len; i++) {
    MinddataOperator *child = waiting->pdata[i];

    if (!g_hash_table_add (seen, child))
      continue;
    if (counts (child))
      g_ptr_array_add (inputs, child);
    else
      g_ptr_array_extend (waiting, child->children, NULL, NULL);
  }
  return inputs;
}

void
minddata_append_list (GString *out, const GArray *numbers)
{
  g_string_append_c (out, '[');
  for (guint i = 0; i < numbers->len; i++) {
    if (i > 0)
      g_string_append (out, ", ");
    profpipe_append_integer (out, g_array_index (numbers, gint64, i));
  }
  g_string_append_c (out, ']');
}

gboolean
minddata_write_each (ProfpipeContext *context, MinddataWriteFunc write, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain_as_found (context);
  g_autoptr (GPtrArray) profiles = profpipe_context_list (context, MINDDATA_PRODUCT);
  gboolean wrote = FALSE;

  for (guint i = 0; i < profiles->len; i++)
    if (MINDDATA_IS_PROFILE (profiles->pdata[i]) &&
        !write (profiles->pdata[i], capture, context, &wrote, error))
      return FALSE;
  return wrote || ascend_skip (error, "the capture lacks the MindData files for this report");
}
