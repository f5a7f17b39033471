/* SPDX-License-Identifier: Apache-2.0 */
/* Hardware counters by dispatch, merged over passes. */
#include "counters.h"

#include <math.h>

static void
dispatch_free (RocmDispatch *dispatch)
{
  g_free (dispatch->values);
  g_free (dispatch);
}

static guint
hash_name (gconstpointer name)
{
  guint hash = 5381;

  for (const char *at = name; *at != '\0'; at++)
    hash = hash * 33 + (guint8) g_ascii_tolower (*at);
  return hash;
}

static gboolean
names_equal (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (a, b) == 0;
}

RocmCounters *
rocm_counters_new (void)
{
  RocmCounters *self = g_new0 (RocmCounters, 1);

  self->names = g_ptr_array_new_with_free_func (g_free);
  self->dispatches = g_ptr_array_new_with_free_func ((GDestroyNotify) dispatch_free);
  self->numbers = g_hash_table_new (hash_name, names_equal);
  self->pass = g_ptr_array_new_with_free_func ((GDestroyNotify) dispatch_free);
  self->pass_by_id = rocm_key_table_new (NULL);
  self->by_occurrence = rocm_key_table_new (NULL);
  return self;
}

void
rocm_counters_free (RocmCounters *self)
{
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->dispatches);
  g_hash_table_unref (self->numbers);
  g_ptr_array_unref (self->pass);
  g_hash_table_unref (self->pass_by_id);
  g_hash_table_unref (self->by_occurrence);
  g_free (self);
}

int
rocm_counters_find (RocmCounters *self, const char *name)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (self->numbers, name)) - 1;
}

guint
rocm_counters_intern (RocmCounters *self, const char *name)
{
  int number = rocm_counters_find (self, name);
  if (number >= 0)
    return (guint) number;

  g_autofree char *plain = g_strstrip (g_utf8_make_valid (name, (gssize) strcspn (name, "[")));
  number = rocm_counters_find (self, plain);
  if (number >= 0)
    return (guint) number;

  g_hash_table_insert (self->numbers, plain, GUINT_TO_POINTER (self->names->len + 1));
  g_ptr_array_add (self->names, g_steal_pointer (&plain));
  return self->names->len - 1;
}

RocmDispatch *
rocm_counters_find_dispatch (RocmCounters *self, const RocmKernel *kernel, gboolean *is_new)
{
  gint64 owner = kernel->span.scope << 24 ^ kernel->span.process;
  RocmKey key = { { owner, kernel->dispatch, (gint64) kernel->name << 24 ^ kernel->device } };
  RocmDispatch *dispatch = g_hash_table_lookup (self->pass_by_id, &key);

  *is_new = dispatch == NULL;
  if (dispatch == NULL) {
    dispatch = g_new0 (RocmDispatch, 1);
    dispatch->kernel = *kernel;
    g_ptr_array_add (self->pass, dispatch);
    rocm_key_table_insert (self->pass_by_id, &key, dispatch);
  }
  return dispatch;
}

RocmValue
rocm_dispatch_get_value (const RocmDispatch *dispatch, guint counter)
{
  return counter < dispatch->n_values ? dispatch->values[counter] : (RocmValue){ NAN, NAN };
}

static RocmValue *
make_room (RocmDispatch *dispatch, guint counter)
{
  if (counter >= dispatch->n_values) {
    guint length = MAX (counter + 1, dispatch->n_values + dispatch->n_values / 4);

    dispatch->values = g_renew (RocmValue, dispatch->values, length);
    while (dispatch->n_values < length)
      dispatch->values[dispatch->n_values++] = (RocmValue){ NAN, NAN };
  }
  return &dispatch->values[counter];
}

void
rocm_dispatch_add_value (RocmDispatch *dispatch, guint counter, double value)
{
  RocmValue *known = make_room (dispatch, counter);

  *known = isnan (known->sum) ? (RocmValue){ value, value }
                              : (RocmValue){ known->sum + value, MAX (known->peak, value) };
}

gint64
rocm_dispatch_get_duration (const RocmDispatch *dispatch)
{
  const RocmSpan *span = &dispatch->kernel.span;

  return span->start >= 0 && span->end >= span->start ? span->end - span->start : -1;
}

static int
compare_dispatches (gconstpointer a, gconstpointer b)
{
  const RocmKernel *first = &(*(RocmDispatch *const *) a)->kernel;
  const RocmKernel *second = &(*(RocmDispatch *const *) b)->kernel;

  return (first->dispatch > second->dispatch) - (first->dispatch < second->dispatch);
}

/* Of a counter that several passes have, the first value stays. */
static void
merge (RocmCounters *self, RocmDispatch *known, RocmDispatch *later)
{
  for (guint i = later->n_values; i-- > 0;)
    if (!isnan (later->values[i].sum) && isnan (rocm_dispatch_get_value (known, i).sum))
      *make_room (known, i) = later->values[i];
  if (rocm_dispatch_get_duration (known) < 0)
    known->kernel.span = later->kernel.span;
  self->n_mismatches += known->kernel.grid[0] != later->kernel.grid[0];
  dispatch_free (later);
}

/* Dispatch ids shift between runs as soon as threads race or a pass filters kernels. So the Nth
 * dispatch of a kernel on a device meets the Nth of the other passes. */
void
rocm_counters_end_pass (RocmCounters *self)
{
  if (self->pass->len == 0)
    return;

  g_autoptr (GHashTable) counts = rocm_key_table_new (NULL);
  gsize n_known = self->dispatches->len, n_met = 0, length;

  g_ptr_array_sort (self->pass, compare_dispatches);
  g_autofree RocmDispatch **pass = (RocmDispatch **) g_ptr_array_steal (self->pass, &length);
  for (gsize i = 0; i < length; i++) {
    RocmKey key = { { pass[i]->kernel.name, pass[i]->kernel.device } };
    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &key));

    rocm_key_table_insert (counts, &key, GUINT_TO_POINTER (count + 1));
    key.parts[2] = count;

    RocmDispatch *known = g_hash_table_lookup (self->by_occurrence, &key);
    if (known != NULL) {
      merge (self, known, pass[i]);
      n_met++;
    } else {
      rocm_key_table_insert (self->by_occurrence, &key, pass[i]);
      g_ptr_array_add (self->dispatches, pass[i]);
    }
  }
  if (self->n_passes++ > 0)
    self->n_mismatches += n_known + length - 2 * n_met;
  g_hash_table_remove_all (self->pass_by_id);
}
