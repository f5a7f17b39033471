/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of rocprofv3's JSON. */
#include "v3-process.h"

typedef struct {
  RocmKey key;
  RocmJson json;
  gboolean is_read;
  guint32 name;
  gint64 vgprs, accum_vgprs, sgprs;
} Symbol;

void
rocm_process_init (RocmProcess *self, RocmRecording *recording, gint64 scope)
{
  *self = (RocmProcess){
    .recording = recording,
    .scope = scope,
    .pid = -1,
    .symbols = rocm_key_list_make (),
    .operations = rocm_key_list_make (),
    .marker_texts = rocm_key_list_make (),
    .counter_names = rocm_key_list_make (),
    .layout = rocm_json_layout_new (),
  };
}

void
rocm_process_clear (RocmProcess *self)
{
  keyed_list_clear (&self->symbols);
  keyed_list_clear (&self->operations);
  keyed_list_clear (&self->marker_texts);
  keyed_list_clear (&self->counter_names);
  rocm_json_layout_free (self->layout);
}

static guint32
intern (RocmProcess *self, RocmJson value)
{
  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);

  return text != NULL ? rocm_recording_intern (self->recording, text) : 0;
}

static void
read_strings (RocmProcess *self, RocmJson strings)
{
  RocmJson kinds = rocm_json_find (strings, "buffer_records");
  RocmJson markers = rocm_json_find (strings, "marker_api");
  RocmJson element, name;
  gint64 kind = 0;

  for (gsize position = 0; rocm_json_next (kinds, &position, &element); kind++) {
    RocmJson operations = rocm_json_find (element, "operations");
    gint64 operation = 0;

    *rocm_key_list_place (&self->operations, kind, -1) =
        intern (self, rocm_json_find (element, "kind"));
    for (gsize inner = 0; rocm_json_next (operations, &inner, &name); operation++)
      *rocm_key_list_place (&self->operations, kind, operation) = intern (self, name);
  }
  for (gsize position = 0; rocm_json_next (markers, &position, &element);)
    *rocm_key_list_place (
        &self->marker_texts,
        rocm_json_get_id (rocm_json_find (element, "key"), self->recording->segment), 0) =
        intern (self, rocm_json_find (element, "value"));
}

static void
read_counter_names (RocmProcess *self, RocmJson counters)
{
  RocmJson element;

  for (gsize position = 0; rocm_json_next (counters, &position, &element);)
    *rocm_key_list_place (&self->counter_names, rocm_json_find_number (element, "id"), 0) =
        intern (self, rocm_json_find (element, "name"));
}

static void
read_agents (RocmAgents *agents, RocmJson list)
{
  RocmJson element;

  for (gsize position = 0; rocm_json_next (list, &position, &element);) {
    RocmAgent *agent = rocm_agents_add (agents);

    agent->handle = rocm_json_find_number (element, "id");
    rocm_agent_learn_json (agent, element.data, element.length);
    rocm_agents_merge_last (agents);
  }
}

void
rocm_process_learn (RocmProcess *self, RocmJson key, RocmJson value)
{
  if (rocm_json_is_key (key, "metadata"))
    self->pid = rocm_json_get_id (rocm_json_find (value, "pid"), self->recording->segment);
  else if (rocm_json_is_key (key, "agents"))
    read_agents (&self->recording->agents, value);
  else if (rocm_json_is_key (key, "strings"))
    read_strings (self, value);
  else if (rocm_json_is_key (key, "counters"))
    read_counter_names (self, value);
}

void
rocm_process_add_symbol (RocmProcess *self, gint64 place, RocmJson symbol)
{
  gint64 id = rocm_json_find_number (symbol, "kernel_id");
  /* An unused place holds a blank whose id is 0. */
  Symbol fresh = { .key = { { id > 0 ? id : place } }, .json = symbol };

  *(Symbol *) keyed_list_obtain (&self->symbols, &fresh, sizeof fresh) = fresh;
}

static guint32
make_up_name (RocmProcess *self, const char *what, gint64 id)
{
  g_autofree char *name = g_strdup_printf ("%s %" G_GINT64_FORMAT, what, id);

  self->n_nameless++;
  return rocm_recording_intern (self->recording, name);
}

/* Most symbols are never dispatched, so each is read on first use. */
void
rocm_process_apply_symbol (RocmProcess *self, gint64 id, RocmKernel *kernel)
{
  static const char *const names[] = { "formatted_kernel_name", "demangled_kernel_name",
                                       "kernel_name" };
  Symbol *symbol = keyed_list_find (&self->symbols, &(RocmKey){ { id } });

  if (symbol != NULL && !symbol->is_read) {
    for (gsize i = 0; i < G_N_ELEMENTS (names) && symbol->name == 0; i++)
      symbol->name = intern (self, rocm_json_find (symbol->json, names[i]));
    symbol->vgprs = rocm_json_find_number (symbol->json, "arch_vgpr_count");
    symbol->accum_vgprs = rocm_json_find_number (symbol->json, "accum_vgpr_count");
    symbol->sgprs = rocm_json_find_number (symbol->json, "sgpr_count");
    symbol->is_read = TRUE;
  }
  if (symbol == NULL || symbol->name == 0) {
    kernel->name = make_up_name (self, "kernel", id);
    return;
  }
  kernel->name = symbol->name;
  kernel->vgprs = symbol->vgprs;
  kernel->accum_vgprs = symbol->accum_vgprs;
  kernel->sgprs = symbol->sgprs;
}

guint32
rocm_process_name_counter (RocmProcess *self, gint64 id)
{
  guint32 name = rocm_key_list_get (&self->counter_names, id, 0);

  return name != 0 ? name : make_up_name (self, "counter", id);
}

guint32
rocm_process_name_operation (RocmProcess *self, gint64 kind, gint64 operation)
{
  guint32 name = operation >= 0 ? rocm_key_list_get (&self->operations, kind, operation) : 0;

  return name != 0 ? name : make_up_name (self, "operation", operation);
}

guint32
rocm_process_name_kind (RocmProcess *self, gint64 kind)
{
  return rocm_key_list_get (&self->operations, kind, -1);
}

guint32
rocm_process_name_marker (RocmProcess *self, gint64 correlation)
{
  return rocm_key_list_get (&self->marker_texts, correlation, 0);
}
