/* SPDX-License-Identifier: Apache-2.0 */
/* torch_npu's Python tracer, whose calls and returns become frames. */
#include "builder.h"
#include "capture/layers.h"
#include "records.h"

#include <string.h>

#define CALL_SIZE 33
#define OLD_CALL_FIXED_SIZE 25
#define OLD_MODULE_FIXED_SIZE 24
#define MODULE_MARK "######"

typedef struct {
  guint64 time;
  gsize offset;
  guint32 track, name;
  gboolean is_return;
} Call;

typedef struct {
  Builder *builder;
  ProfpipeInput *input;
  GArray *calls;
  GHashTable *names;       /* a key of the hash file -> a name's id */
  GHashTable *old_modules; /* "track/position" -> a name's id */

  /* While one thread is replayed: the numbers that modules have within their class. */
  GHashTable *module_numbers, *class_sizes;
  GString *text;
} Tracer;

/* `entry` begins with the time, the thread and the process in every version. */
static void
add_call (Tracer *tracer, const char *entry, gsize offset, guint32 name, guint8 kind)
{
  builder_set_process (tracer->builder, profpipe_read_le (entry + 16, 8),
                       ascend_layer_get_name (ASCEND_LAYER_TORCH), 0);

  Call call = { profpipe_read_le (entry, 8), offset,
                builder_get_thread (tracer->builder, profpipe_read_le (entry + 8, 8))->track, name,
                kind % 2 == 1 };
  g_array_append_val (tracer->calls, call);
}

static guint32
intern_field (const Tracer *tracer, const AscendRecords *records, guint tag)
{
  gsize length = 0;
  const char *text = ascend_records_get_field (records, tag, &length);

  return profpipe_segment_intern (tracer->builder->segment, text, (gssize) length);
}

static void
read_names (Tracer *tracer, ProfpipeInput *input)
{
  AscendRecords records = { .input = input, .fixed_size = sizeof (guint64) };

  while (ascend_records_next (&records)) {
    guint64 key = ascend_records_get_u64 (&records, 0);
    /* The name is field 1, or field 2 in 6.0.rc3. */
    guint32 name = intern_field (tracer, &records, (records.present & 1U << 1) != 0 ? 1 : 2);
    g_hash_table_insert (tracer->names, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (name));
  }
}

static void
read_calls (Tracer *tracer, ProfpipeInput *input)
{
  const char *data = NULL;
  gsize n_entries = count_entries (input, CALL_SIZE, &data);

  g_set_object (&tracer->input, input);
  for (gsize offset = 0; offset < n_entries * CALL_SIZE; offset += CALL_SIZE) {
    guint64 key = profpipe_read_le (data + offset + 24, 8);
    guint8 kind = data[offset + 32];
    gpointer name = NULL;
    if (kind % 2 == 0 && !g_hash_table_lookup_extended (tracer->names, &key, NULL, &name)) {
      g_string_printf (tracer->text, "%" G_GUINT64_FORMAT, key);
      name = GUINT_TO_POINTER (
          profpipe_segment_intern (tracer->builder->segment, tracer->text->str, -1));
    }
    add_call (tracer, data + offset, offset, GPOINTER_TO_UINT (name), kind);
  }
}

static void
read_old_calls (Tracer *tracer, ProfpipeInput *input)
{
  AscendRecords records = { .input = input, .fixed_size = OLD_CALL_FIXED_SIZE };

  g_set_object (&tracer->input, input);
  while (ascend_records_next (&records))
    add_call (tracer, records.fixed, records.offset, intern_field (tracer, &records, 2),
              records.fixed[24]);
}

static void
read_old_modules (Tracer *tracer, ProfpipeInput *input)
{
  ProfpipeSegment *segment = tracer->builder->segment;
  AscendRecords records = { .input = input, .fixed_size = OLD_MODULE_FIXED_SIZE };

  while (tracer->calls->len > 0 && ascend_records_next (&records)) {
    guint32 track =
        builder_get_thread (tracer->builder, ascend_records_get_u64 (&records, 8))->track;
    const char *uid = profpipe_segment_get_string (segment, intern_field (tracer, &records, 2));
    g_string_printf (tracer->text, "%s" MODULE_MARK "%s",
                     profpipe_segment_get_string (segment, intern_field (tracer, &records, 3)),
                     uid);
    g_hash_table_insert (
        tracer->old_modules,
        g_strdup_printf ("%u/%" G_GUINT64_FORMAT, track, ascend_records_get_u64 (&records, 0)),
        GUINT_TO_POINTER (profpipe_segment_intern (segment, tracer->text->str, -1)));
  }
}

/* Turns `Linear######uid` into `nn.Module: Linear_3`, and returns that number; else -1. */
static int
name_module (Tracer *tracer, guint32 *name)
{
  ProfpipeSegment *segment = tracer->builder->segment;
  const char *text = profpipe_segment_get_string (segment, *name);
  const char *mark = strstr (text, MODULE_MARK);
  gpointer number = NULL;

  if (mark == NULL)
    return -1;

  guint32 class_name = profpipe_segment_intern (segment, text, mark - text);
  if (!g_hash_table_lookup_extended (tracer->module_numbers, GUINT_TO_POINTER (*name), NULL,
                                     &number)) {
    number = g_hash_table_lookup (tracer->class_sizes, GUINT_TO_POINTER (class_name));
    g_hash_table_insert (tracer->class_sizes, GUINT_TO_POINTER (class_name),
                         GINT_TO_POINTER (GPOINTER_TO_INT (number) + 1));
    g_hash_table_insert (tracer->module_numbers, GUINT_TO_POINTER (*name), number);
  }
  g_string_printf (tracer->text, "nn.Module: %s_%d",
                   profpipe_segment_get_string (segment, class_name), GPOINTER_TO_INT (number));
  *name = profpipe_segment_intern (segment, tracer->text->str, -1);
  return GPOINTER_TO_INT (number);
}

typedef struct {
  guint32 position, name;
  int module;
} Frame;

static void
open_frame (Tracer *tracer, GArray *stack, const Call *calls, guint32 position)
{
  Frame frame = { position, calls[position].name, -1 };
  gpointer name = NULL;

  if (g_hash_table_size (tracer->old_modules) > 0) {
    g_string_printf (tracer->text, "%u/%u", calls[position].track, position);
    if (g_hash_table_lookup_extended (tracer->old_modules, tracer->text->str, NULL, &name))
      frame.name = GPOINTER_TO_UINT (name);
  }
  frame.module = name_module (tracer, &frame.name);
  g_array_append_val (stack, frame);
}

static void
close_frame (Tracer *tracer, GArray *stack, const Call *calls, guint64 end)
{
  ProfpipeSegment *segment = tracer->builder->segment;
  const Frame *frame = &g_array_index (stack, Frame, stack->len - 1);
  const Call *call = &calls[frame->position];
  GString *text = tracer->text;
  guint32 row = builder_add_event (tracer->builder, (Place){ tracer->input, call->offset },
                                   PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_FRAME, call->track,
                                   frame->name, call->time, end);

  g_string_assign (text, "{\"Python id\":");
  profpipe_append_integer (text, frame->position);
  g_string_append (text, ",\"Python parent id\":");
  profpipe_append_integer (text, stack->len > 1 ? frame[-1].position : 0);
  if (frame->module >= 0) {
    g_string_append (text, ",\"Python module id\":");
    profpipe_append_integer (text, frame->module);
  }
  g_string_append_c (text, '}');
  profpipe_segment_set_arguments (segment, row, text->str, (gssize) text->len);
  profpipe_segment_set_category (segment, row,
                                 profpipe_segment_intern (segment, "python_function", -1));
  g_array_set_size (stack, stack->len - 1);
}

static void
replay_thread (Tracer *tracer, const Call *calls, guint32 n_calls)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Frame));

  g_hash_table_remove_all (tracer->module_numbers);
  g_hash_table_remove_all (tracer->class_sizes);
  for (guint32 i = 0; i < n_calls; i++) {
    if (!calls[i].is_return)
      open_frame (tracer, stack, calls, i);
    else if (stack->len > 0)
      close_frame (tracer, stack, calls, calls[i].time);
  }
  while (stack->len > 0)
    close_frame (tracer, stack, calls, calls[n_calls - 1].time);
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const Call *first = a;
  const Call *second = b;

  if (first->track != second->track)
    return first->track < second->track ? -1 : 1;
  return (first->time > second->time) - (first->time < second->time);
}

static void
read_files (Tracer *tracer)
{
  static const struct {
    const char *pattern;
    void (*read) (Tracer *tracer, ProfpipeInput *input);
  } files[] = {
    { "torch\\.python_tracer_hash.*", read_names },
    { "torch\\.python_tracer_func.*", read_calls },
    { "torch\\.python_func_call.*", read_old_calls },
    { "torch\\.python_module_call.*", read_old_modules },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (ProfpipeInput) input = builder_open (tracer->builder, files[i].pattern);
    if (input != NULL)
      files[i].read (tracer, input);
  }
}

void
read_torch_python (Builder *builder)
{
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr (GHashTable) old_modules =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) module_numbers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) class_sizes = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  Tracer tracer = { builder, NULL, calls, names, old_modules, module_numbers, class_sizes, text };

  read_files (&tracer);
  g_array_sort (calls, compare_calls);
  for (guint first = 0, end = 0; first < calls->len; first = end) {
    const Call *thread = &g_array_index (calls, Call, first);
    while (end < calls->len && g_array_index (calls, Call, end).track == thread->track)
      end++;
    replay_thread (&tracer, thread, end - first);
  }
  g_clear_object (&tracer.input);
}
