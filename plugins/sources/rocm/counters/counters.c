/* SPDX-License-Identifier: Apache-2.0 */
/* Hardware counters by dispatch, merged over passes. */
#include "counters.h"

#include <math.h>

static void
dispatch_free (gpointer dispatch)
{
  profpipe_storage_free (((RocmDispatch *) dispatch)->values);
  profpipe_storage_free (dispatch);
}

static void
dispatches_add (KeyedList *self, RocmDispatch *dispatch, const RocmKey *key)
{
  dispatch->key = *key;
  keyed_list_take (self, dispatch);
}

static void
dispatches_clear (KeyedList *self)
{
  for (guint i = 0; i < self->length; i++)
    g_clear_pointer (&self->items[i], dispatch_free);
  keyed_list_clear (self);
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
  self->numbers = g_hash_table_new (hash_name, names_equal);
  self->dispatches = rocm_key_list_make ();
  self->pass = rocm_key_list_make ();
  return self;
}

void
rocm_counters_free (RocmCounters *self)
{
  g_ptr_array_unref (self->names);
  dispatches_clear (&self->dispatches);
  g_hash_table_unref (self->numbers);
  dispatches_clear (&self->pass);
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
  RocmDispatch *dispatch = keyed_list_find (&self->pass, &key);

  *is_new = dispatch == NULL;
  if (dispatch == NULL) {
    dispatch = profpipe_storage_new (RocmDispatch, 1);
    dispatch->kernel = *kernel;
    dispatches_add (&self->pass, dispatch, &key);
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
  dispatch->values = profpipe_storage_reserve (dispatch->values, counter + 1, sizeof (RocmValue));
  while (dispatch->n_values <= counter)
    dispatch->values[dispatch->n_values++] = (RocmValue){ NAN, NAN };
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
  if (self->pass.length == 0)
    return;

  g_auto (KeyedList) counts = rocm_key_list_make ();
  gsize n_known = self->dispatches.length, n_met = 0, length = self->pass.length;
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, length);
  profpipe_autostorage gint64 *ids = profpipe_storage_new (gint64, length);

  for (guint32 i = 0; i < length; i++) {
    order[i] = i;
    ids[i] = ((const RocmDispatch *) self->pass.items[i])->kernel.dispatch;
  }
  profpipe_sort_rows (order, length, ids);
  for (gsize i = 0; i < length; i++) {
    RocmDispatch *later = g_steal_pointer (&self->pass.items[order[i]]);
    RocmKey key = { { later->kernel.name, later->kernel.device } };

    key.parts[2] = (*rocm_key_list_place (&counts, key.parts[0], key.parts[1]))++;
    RocmDispatch *known = keyed_list_find (&self->dispatches, &key);
    if (known != NULL) {
      merge (self, known, later);
      n_met++;
    } else {
      dispatches_add (&self->dispatches, later, &key);
    }
  }
  if (self->n_passes++ > 0)
    self->n_mismatches += n_known + length - 2 * n_met;
  dispatches_clear (&self->pass);
  self->pass = rocm_key_list_make ();
}
