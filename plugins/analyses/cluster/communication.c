/* SPDX-License-Identifier: Apache-2.0 */
/* The `cluster-communication` hook. The ranks' files stay mapped, and only an index is in memory.
 */
#include "msprof-analyze.h"

/* Operators lie in a class, in a step, in the file. */
#define OPERATOR_DEPTH 3
#define FLUSH_SIZE (64 << 10)

typedef struct {
  GObject parent;
} ClusterCommunication;

typedef void (*AppendFunc) (const Exchange *self, Writer *writer, const Record *records,
                            gsize count);

static void
rank_set_free (gpointer data)
{
  g_array_unref (((RankSet *) data)->ranks);
  g_free (data);
}

static void
exchange_init (Exchange *self, ProfpipeContext *context, const ProfpipeCluster *cluster)
{
  *self = (Exchange){
    .context = context,
    .cluster = cluster,
    .documents = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
    .texts = g_ptr_array_new_with_free_func (g_free),
    .text_numbers = g_hash_table_new (g_str_hash, g_str_equal),
    .groups = g_ptr_array_new_with_free_func (rank_set_free),
    .groups_by_name = { g_hash_table_new (g_str_hash, g_str_equal),
                        g_hash_table_new (g_str_hash, g_str_equal) },
    .declarations = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, declaration_free),
    .sets = g_ptr_array_new_with_free_func (g_free),
    .operators = g_array_new (FALSE, FALSE, sizeof (Record)),
    .links = g_array_new (FALSE, FALSE, sizeof (Record)),
  };
}

static void
exchange_clear (Exchange *self)
{
  g_ptr_array_unref (self->documents);
  g_ptr_array_unref (self->texts);
  g_hash_table_unref (self->text_numbers);
  g_ptr_array_unref (self->groups);
  g_hash_table_unref (self->groups_by_name[FALSE]);
  g_hash_table_unref (self->groups_by_name[TRUE]);
  g_hash_table_unref (self->declarations);
  g_ptr_array_unref (self->sets);
  g_array_unref (self->operators);
  g_array_unref (self->links);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, exchange_clear)

static guint32
number_text (Exchange *self, const char *text)
{
  gpointer number = NULL;

  if (g_hash_table_lookup_extended (self->text_numbers, text, NULL, &number))
    return GPOINTER_TO_UINT (number);

  char *copy = g_strdup (text);
  g_hash_table_insert (self->text_numbers, copy, GUINT_TO_POINTER (self->texts->len));
  g_ptr_array_add (self->texts, copy);
  return self->texts->len - 1;
}

/* Ranks come in rising order. `key` is an operator's name, `@` and its group's. */
static void
add_record (Exchange *self, GArray *records, const Rank *rank, const char *step, const char *key,
            gboolean is_p2p, Span value)
{
  Record record = { value, NULL, number_text (self, step), number_text (self, key),
                    (gint32) rank->number };
  const char *text = self->texts->pdata[record.name], *at = strrchr (text, '@');
  const char *name = at != NULL ? at + 1 : text;
  RankSet *group = g_hash_table_lookup (self->groups_by_name[is_p2p], name);

  if (group == NULL) {
    group = g_new (RankSet, 1);
    *group = (RankSet){ name, is_p2p, g_array_new (FALSE, FALSE, sizeof (gint64)),
                        g_hash_table_lookup (self->declarations, name), 0 };
    g_ptr_array_add (self->groups, group);
    g_hash_table_insert (self->groups_by_name[is_p2p], (gpointer) name, group);
  }
  if (group->ranks->len == 0 ||
      g_array_index (group->ranks, gint64, group->ranks->len - 1) != rank->number)
    g_array_append_val (group->ranks, rank->number);
  record.group = group;
  g_array_append_val (records, record);
}

static Span
load_result (Exchange *self, const Rank *rank, const char *name, guint depth)
{
  g_autofree char *path = rank_find_result (rank, name);
  GBytes *document = path != NULL ? document_load (self->context, path, depth) : NULL;

  if (document == NULL)
    return (Span){ 0 };
  g_ptr_array_add (self->documents, document);
  return document_get_root (document);
}

static gboolean
index_report (Exchange *self, const Rank *rank, const char *name, GArray *records)
{
  Span report = load_result (self, rank, name, OPERATOR_DEPTH);

  for (Member step = members_of (report); member_next_named (&step);) {
    g_autofree char *step_name = profpipe_json_dup_text (step.key.data, step.key.length);

    for (Member class = members_of (step.value); member_next_named (&class);) {
      for (Member op = members_of (class.value); member_next_named (&op);) {
        g_autofree char *key = profpipe_json_dup_text (op.key.data, op.key.length);

        if (!g_str_has_prefix (key, "Total") && span_is_object (op.value))
          add_record (self, records, rank, step_name, key, member_is (&class, "p2p"), op.value);
      }
    }
  }
  return report.data != NULL;
}

/* A row of a digest begins with the name, the group, the sequence and the step. */
static void
index_row (Exchange *self, const Rank *rank, Span row, guint *n_unnumbered)
{
  Span cells[4] = { 0 };
  Member cell = members_of (*row.data == '[' ? row : (Span){ 0 });

  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++) {
    if (!member_next (&cell))
      return;
    cells[i] = cell.value;
  }

  g_autofree char *name = profpipe_json_dup_text (cells[0].data, cells[0].length);
  g_autofree char *group = profpipe_json_dup_text (cells[1].data, cells[1].length);
  gint64 sequence = span_get_integer (cells[2], -1), id = span_get_integer (cells[3], -1);
  g_autofree char *step =
      id >= 0 ? g_strdup_printf ("step%" G_GINT64_FORMAT, id) : g_strdup ("step");
  g_autofree char *key = sequence >= 0
                             ? g_strdup_printf ("%s_%" G_GINT64_FORMAT "@%s", name, sequence, group)
                             : g_strdup_printf ("%s_rank%" G_GINT64_FORMAT "_%u@%s", name,
                                                rank->number, (*n_unnumbered)++, group);
  add_record (self, self->operators, rank, step, key, FALSE, row);
}

static void
index_digest (Exchange *self, const Rank *rank)
{
  Span digest = load_result (self, rank, DIGEST_NAME, 1);
  gint64 omitted = span_get_integer (span_find (digest, "omitted_collectives"), 0);
  guint n_unnumbered = 0;

  for (Member row = elements_of (digest, "collectives"); member_next (&row);)
    index_row (self, rank, row.value, &n_unnumbered);
  if (omitted > 0)
    profpipe_context_report (self->context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "its last %" G_GINT64_FORMAT " collectives are not in " OPERATORS_FILE
                             "; --steps chooses others",
                             omitted);
}

void
writer_flush (Writer *self)
{
  if (self->text->len < FLUSH_SIZE)
    return;
  profpipe_output_write (self->output, self->text->str, self->text->len - 1);
  g_string_erase (self->text, 0, (gssize) self->text->len - 1);
}

static int
compare_records (gconstpointer a, gconstpointer b)
{
  const Record *first = a, *second = b;
  int order = COMPARE (first->group->set, second->group->set);

  if (order == 0)
    order = COMPARE (first->step, second->step);
  if (order == 0)
    order = COMPARE (first->name, second->name);
  if (order == 0)
    order = COMPARE (first->rank, second->rank);
  return order != 0 ? order : COMPARE (first->value.data, second->value.data);
}

/* Of a rank's records under one name, the first is kept. */
static void
sort_records (GArray *records)
{
  Record *all = (Record *) records->data;
  guint kept = 0;

  if (records->len > 0)
    qsort (all, records->len, sizeof *all, compare_records);
  for (guint i = 0; i < records->len; i++) {
    Record repeat = all[i];

    repeat.value = kept > 0 ? all[kept - 1].value : repeat.value;
    if (kept == 0 || compare_records (&all[kept - 1], &repeat) != 0)
      all[kept++] = all[i];
  }
  g_array_set_size (records, kept);
}

static gboolean
write_records (const Exchange *self, const char *file, GArray *records, AppendFunc append,
               GError **error)
{
  g_autoptr (GString) text = g_string_new ("{");
  Writer writer = { text, profpipe_context_create_output (self->context, file, error) };

  if (writer.output == NULL)
    return FALSE;
  sort_records (records);

  const Record *all = (const Record *) records->data;
  for (guint first = 0, end = 0; first < records->len; first = end) {
    guint set = all[first].group->set;

    while (end < records->len && all[end].group->set == set && all[end].step == all[first].step)
      end++;
    if (first == 0 || all[first - 1].group->set != set) {
      append_key (text, self->sets->pdata[set]);
      g_string_append_c (text, '{');
    }
    append_key (text, self->texts->pdata[all[first].step]);
    g_string_append_c (text, '{');
    append (self, &writer, all + first, end - first);
    g_string_append (text, end == records->len || all[end].group->set != set ? "}}" : "}");
  }
  profpipe_output_print (writer.output, g_string_append_c (text, '}')->str);
  return TRUE;
}

static gboolean
write_groups (const Exchange *self, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  ProfpipeOutput *output = profpipe_context_create_output (self->context, GROUPS_FILE, error);

  if (output == NULL)
    return FALSE;
  exchange_append_groups (self, text);
  profpipe_output_print (output, text->str);
  return TRUE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const ProfpipeCluster *cluster = cluster_get (context, error);

  if (cluster == NULL)
    return FALSE;

  g_auto (Exchange) self = { 0 };
  exchange_init (&self, context, cluster);
  exchange_read_metadata (&self);
  for (guint i = 0; i < cluster->ranks->len; i++) {
    const Rank *rank = cluster->ranks->pdata[i];

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (!index_report (&self, rank, "communication.json", self.operators))
      index_digest (&self, rank);
    index_report (&self, rank, "communication_matrix.json", self.links);
  }
  exchange_name_sets (&self);
  return exchange_write_step_times (&self, error) && write_groups (&self, error) &&
         write_records (&self, OPERATORS_FILE, self.operators, exchange_append_operators, error) &&
         write_records (&self, MATRIX_FILE, self.links, exchange_append_matrix, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  static const char *const files[] = { STEP_TIMES_FILE, GROUPS_FILE, OPERATORS_FILE, MATRIX_FILE };

  profpipe_description_set_summary (
      description, "Writes msprof-analyze's cluster files, for MindStudio Insight");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_CLUSTER);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, CLUSTER_HOOK_GROUP);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, files[i]);
}

PROFPIPE_DEFINE_POST_HOOK (ClusterCommunication, cluster_communication, NULL, describe, run)
