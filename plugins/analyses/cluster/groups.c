/* SPDX-License-Identifier: Apache-2.0 */
/* The groups of ranks: communication_group.json, and what profiler_metadata.json declares. */
#include "msprof-analyze.h"

void
declaration_free (gpointer data)
{
  Declaration *self = data;

  g_free (self->id);
  g_free (self->purpose);
  g_array_unref (self->ranks);
  g_free (self);
}

static void
declare (Exchange *self, const Member *group)
{
  g_autofree char *id = profpipe_json_dup_text (group->key.data, group->key.length);
  g_autofree char *name = g_strdup_printf ("%" G_GUINT64_FORMAT, hash_group_id (id));
  Span purpose = span_find (group->value, "group_name");

  if (g_hash_table_contains (self->declarations, name))
    return;

  Declaration *declared = g_new (Declaration, 1);
  declared->id = g_steal_pointer (&id);
  declared->purpose =
      purpose.data != NULL ? profpipe_json_dup_text (purpose.data, purpose.length) : g_strdup ("");
  declared->ranks = g_array_new (FALSE, FALSE, sizeof (gint64));
  for (Member item = elements_of (group->value, "global_ranks"); member_next (&item);) {
    gint64 rank = span_get_integer (item.value, NO_RANK);

    if (rank >= 0 && rank <= MAX_RANK)
      g_array_append_val (declared->ranks, rank);
  }
  sort_unique (declared->ranks);
  g_hash_table_insert (self->declarations, g_steal_pointer (&name), declared);
}

static gint64
get_size (Span arguments, const char *key)
{
  gint64 size = span_get_integer (span_find (arguments, key), 1);

  return CLAMP (size, 1, 1 << 20);
}

static void
read_parallelism (Exchange *self, Span arguments)
{
  gint64 tensor = get_size (arguments, "tensor_model_parallel_size");
  gint64 data = get_size (arguments, "data_parallel_size");
  gint64 pipeline = get_size (arguments, "pipeline_model_parallel_size");
  gint64 world = get_size (arguments, "world_size");

  if (span_is_object (arguments) && world == tensor * data * pipeline &&
      world >= self->cluster->world_size) {
    self->tensor_size = tensor;
    self->data_size = data;
  }
}

/* The file is optional and free-form, so one that cannot be read is no loss of input. */
static void
read_metadata (Exchange *self, const Rank *rank)
{
  g_autofree char *path = g_build_filename (rank->capture, "profiler_metadata.json", NULL);
  g_autoptr (ProfpipeInput) input =
      g_file_test (path, G_FILE_TEST_IS_REGULAR)
          ? profpipe_context_open_input (self->context, path, PROFPIPE_INPUT_TEXT, NULL)
          : NULL;
  Span root = { 0 };

  if (input == NULL)
    return;
  root.data = profpipe_input_get_data (input, &root.length);
  root.length -= strspn (root.data, " \t\r\n");
  root.data += strspn (root.data, " \t\r\n");
  if (!profpipe_json_check (root.data, root.length, &root.length, NULL)) {
    profpipe_context_report (self->context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "its profiler_metadata.json is no JSON, so its groups have no names");
    return;
  }
  for (Member group = members_of (span_find (root, "parallel_group_info"));
       member_next_named (&group);)
    declare (self, &group);
  if (self->tensor_size == 0)
    read_parallelism (self, span_find (root, "distributed_args"));
}

void
exchange_read_metadata (Exchange *self)
{
  for (guint i = 0; i < self->cluster->ranks->len; i++)
    read_metadata (self, self->cluster->ranks->pdata[i]);
}

void
append_ranks (GString *out, const GArray *ranks, gboolean as_tuple)
{
  g_string_append_c (out, as_tuple ? '(' : '[');
  for (guint i = 0; i < ranks->len; i++)
    profpipe_append_integer (g_string_append (out, i > 0 ? ", " : ""),
                             g_array_index (ranks, gint64, i));
  g_string_append (out, !as_tuple ? "]" : ranks->len == 1 ? ",)" : ")");
}

void
exchange_name_sets (Exchange *self)
{
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->groups->len; i++) {
    RankSet *group = self->groups->pdata[i];
    g_autoptr (GString) tuple = g_string_new (NULL);

    append_ranks (tuple, group->ranks, TRUE);
    if (!g_hash_table_contains (places, tuple->str)) {
      char *key = g_strdup (tuple->str);

      g_hash_table_insert (places, key, GUINT_TO_POINTER (self->sets->len));
      g_ptr_array_add (self->sets, key);
    }
    group->set = GPOINTER_TO_UINT (g_hash_table_lookup (places, tuple->str));
  }
}

/* A declaration also knows the members that were not captured. */
static const GArray *
get_members (const RankSet *group)
{
  return group->declared != NULL && group->declared->ranks->len > 0 ? group->declared->ranks
                                                                    : group->ranks;
}

static void
append_pair (GString *out, const char *key, const char *text)
{
  append_key (out, key);
  profpipe_append_json_string (out, text, -1);
}

void
exchange_append_groups (const Exchange *self, GString *out)
{
  static const char *const classes[] = { "collective", "p2p" };
  g_autoptr (GString) details = g_string_new ("[");

  g_string_append_c (out, '{');
  for (gboolean is_p2p = FALSE; is_p2p <= TRUE; is_p2p++) {
    append_key (out, classes[is_p2p]);
    g_string_append_c (out, '[');
    for (guint i = 0; i < self->groups->len; i++) {
      const RankSet *group = self->groups->pdata[i];

      if (group->is_p2p != is_p2p)
        continue;
      begin_member (out);
      append_ranks (out, group->ranks, FALSE);
      begin_member (details);
      append_pair (g_string_append_c (details, '{'), "type", classes[is_p2p]);
      append_key (details, "rank_set");
      append_ranks (details, get_members (group), FALSE);
      append_pair (details, "group_name", group->name);
      append_pair (details, "group_id", group->declared != NULL ? group->declared->id : "");
      append_pair (details, "pg_name", group->declared != NULL ? group->declared->purpose : "");
      g_string_append_c (details, '}');
    }
    g_string_append_c (out, ']');
  }
  append_key (out, "comm_group_parallel_info");
  g_string_append_printf (out, "%s]}", details->str);
}

/* Disjoint sets of ranks, as a table from a rank to another of its set; both plus 1. */
static gint64
find_root (GHashTable *sets, gint64 rank)
{
  gint64 parent = 0;

  while ((parent = GPOINTER_TO_INT (g_hash_table_lookup (sets, GINT_TO_POINTER (rank + 1))) - 1) !=
         rank) {
    if (parent == NO_RANK)
      return NO_RANK;
    rank = parent;
  }
  return rank;
}

static void
unite (GHashTable *sets, const GArray *ranks)
{
  gint64 first = NO_RANK;

  for (guint i = 0; i < ranks->len; i++) {
    gint64 rank = g_array_index (ranks, gint64, i), root = find_root (sets, rank);

    root = root != NO_RANK ? root : rank;
    first = i == 0 ? root : first;
    g_hash_table_insert (sets, GINT_TO_POINTER (root + 1), GINT_TO_POINTER (first + 1));
  }
}

static gboolean
spans_stages (GHashTable *pipelines, const GArray *ranks)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < ranks->len; i++) {
    gint64 root = find_root (pipelines, g_array_index (ranks, gint64, i));

    if (root != NO_RANK && !g_hash_table_add (seen, GINT_TO_POINTER (root + 1)))
      return TRUE;
  }
  return FALSE;
}

static GPtrArray *
list_sets (GHashTable *sets)
{
  GPtrArray *lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) by_root = g_hash_table_new (NULL, NULL);
  gint64 rank = 0;

  for (guint left = g_hash_table_size (sets); left > 0; rank++) {
    gpointer root = GINT_TO_POINTER (find_root (sets, rank) + 1);

    if (root == NULL)
      continue;
    if (!g_hash_table_contains (by_root, root)) {
      g_ptr_array_add (lists, g_array_new (FALSE, FALSE, sizeof rank));
      g_hash_table_insert (by_root, root, lists->pdata[lists->len - 1]);
    }
    g_array_append_val ((GArray *) g_hash_table_lookup (by_root, root), rank);
    left--;
  }
  return lists;
}

/* Collectives join the ranks of a stage, unless they reach two ranks of one pipeline. */
GPtrArray *
exchange_list_stages (const Exchange *self)
{
  g_autoptr (GHashTable) pipelines = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) stages = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->groups->len; i++) {
    const RankSet *group = self->groups->pdata[i];

    if (group->is_p2p && group->declared != NULL &&
        g_ascii_strncasecmp (group->declared->purpose, "pp", 2) == 0)
      unite (pipelines, get_members (group));
  }
  for (guint i = 0; i < self->groups->len && g_hash_table_size (pipelines) > 0; i++) {
    const RankSet *group = self->groups->pdata[i];

    if (!group->is_p2p && !spans_stages (pipelines, get_members (group)))
      unite (stages, get_members (group));
  }
  return list_sets (stages);
}
