/* SPDX-License-Identifier: Apache-2.0 */
/* analysis.db, as the files that torch_npu writes in its place when it is asked for text. */
#include "communication-totals.h"
#include "database.h"
#include "device/summary.h"
#include "file.h"

#include <math.h>

static Database *
open_summaries (ProfpipeContext *context, const char *path)
{
  g_autoptr (GError) error = NULL;
  Database *database = path != NULL ? database_open (context, path, NULL, &error) : NULL;

  if (error != NULL)
    ascend_tell_loss (context, path, error, "its summaries are lost");
  return database;
}

#define N_TIMES 9

static gboolean
take_step (gpointer data, const Cell *cells)
{
  ProfpipeTable **table = data;
  g_autoptr (GString) line = g_string_new (NULL);

  if (*table == NULL)
    *table = profpipe_table_new (
        "step_trace_time.csv",
        &(const char *[]){ "Device_id", "Step", "Computing", "Communication(Not Overlapped)",
                           "Overlapped", "Communication", "Free", "Stage", "Bubble",
                           "Communication(Not Overlapped and Exclude Receive)", "Preparing",
                           NULL }[cells[0].number < 0]);
  if (profpipe_table_find_column (*table, "Device_id") >= 0)
    g_string_printf (line, "%d,", cell_get_device_id (cells[0]));
  if (cells[1].number >= 0)
    profpipe_append_integer (line, cells[1].number);
  for (gsize i = 2; i < 2 + N_TIMES; i++) {
    g_string_append_c (line, ',');
    if (isfinite (cells[i].real))
      ascend_append_thousandths (line, cells[i].real);
  }
  profpipe_table_add_line (*table, line->str, line->len);
  return TRUE;
}

ProfpipeTable *
ascend_database_load_steps (ProfpipeContext *context, const char *path)
{
  g_autoptr (Database) database = open_summaries (context, path);
  ProfpipeTable *table = NULL;

  if (database != NULL)
    database_scan (database, "StepTraceTime",
                   "#deviceId? #step ~computing ~communication_not_overlapped ~overlapped "
                   "~communication ~free ~stage ~bubble "
                   "~communication_not_overlapped_and_exclude_receive ~preparing?",
                   take_step, &table);
  return table;
}

/* An object whose members come in any order of rows. */
typedef struct {
  GString *members; /* the numbers and texts */
  GPtrArray *keys;  /* of the objects within, in order */
  GHashTable *objects;
} Tree;

static void
tree_free (gpointer data) // NOLINT(misc-no-recursion)
{
  Tree *self = data;

  g_string_free (self->members, TRUE);
  g_clear_pointer (&self->keys, g_ptr_array_unref);
  g_clear_pointer (&self->objects, g_hash_table_unref);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tree, tree_free)

static Tree *
tree_new (void)
{
  Tree *self = g_new0 (Tree, 1);

  self->members = g_string_new ("{");
  return self;
}

static Tree *
tree_enter (Tree *self, const char *key)
{
  if (self->keys == NULL) {
    self->keys = g_ptr_array_new_with_free_func (g_free);
    self->objects = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, tree_free);
  }
  if (!g_hash_table_contains (self->objects, key)) {
    g_ptr_array_add (self->keys, g_strdup (key));
    g_hash_table_insert (self->objects, self->keys->pdata[self->keys->len - 1], tree_new ());
  }
  return g_hash_table_lookup (self->objects, key);
}

static gboolean
tree_is_new (const Tree *self)
{
  return self->members->len == 1;
}

static void
tree_put (Tree *self, const char *key, double value)
{
  append_key (self->members, key);
  profpipe_append_double (self->members, value);
}

static void
tree_put_text (Tree *self, const char *key, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  append_key (self->members, key);
  profpipe_append_json_string (self->members, text, -1);
}

static void
tree_append (const Tree *self, GString *out) // NOLINT(misc-no-recursion)
{
  g_string_append (out, self->members->str);
  for (guint i = 0; self->keys != NULL && i < self->keys->len; i++) {
    append_key (out, self->keys->pdata[i]);
    tree_append (g_hash_table_lookup (self->objects, self->keys->pdata[i]), out);
  }
  g_string_append_c (out, '}');
}

/* Each row begins with these. */
#define KEY_COLUMNS "'step? 'type? 'hccl_op_name 'group_name "

static Tree *
enter_operator (Tree *root, const Cell *cells)
{
  g_autofree char *key =
      g_strconcat (cells[2].text != NULL ? cells[2].text : "", "@", cells[3].text, NULL);
  Tree *step = tree_enter (root, cells[0].text != NULL ? cells[0].text : "step");
  Tree *p2p = tree_enter (step, "p2p"), *collective = tree_enter (step, "collective");

  return tree_enter (g_strcmp0 (cells[1].text, "p2p") == 0 ? p2p : collective, key);
}

static gboolean
take_times (gpointer root, const Cell *cells)
{
  static const char *const keys[] = {
    START_TIME,      "Elapse Time(ms)",          TRANSIT_TIME,
    "Wait Time(ms)", "Synchronization Time(ms)", "Idle Time(ms)"
  };
  Tree *op = enter_operator (root, cells), *times = tree_enter (op, TIME_INFO);
  double transit = cells[6].real, wait = cells[7].real, synchronization = cells[8].real;

  if (!tree_is_new (times))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    tree_put (times, keys[i], cells[4 + i].real);
  append_ratio (times->members, "Wait Time Ratio", wait, wait + transit);
  append_ratio (times->members, "Synchronization Time Ratio", synchronization,
                synchronization + transit);
  tree_enter (op, BANDWIDTH_INFO);
  return TRUE;
}

static void
put_transit (Tree *object, const Cell *cells)
{
  tree_put (object, TRANSIT_SIZE, cells[0].real);
  tree_put (object, TRANSIT_TIME, cells[1].real);
  tree_put (object, BANDWIDTH, cells[2].real);
}

/* There is a row for each size of packet, and each repeats the transport's totals. */
static gboolean
take_bandwidth (gpointer root, const Cell *cells)
{
  if (cells[4].text == NULL)
    return FALSE;

  Tree *transport =
      tree_enter (tree_enter (enter_operator (root, cells), BANDWIDTH_INFO), cells[4].text);
  GString *sizes = tree_enter (transport, "Size Distribution")->members;
  if (tree_is_new (transport)) {
    put_transit (transport, cells + 5);
    tree_put (transport, "Large Packet Ratio", cells[8].real);
  }
  if (cells[10].number <= 0)
    return TRUE;
  begin_member (sizes);
  profpipe_append_double (g_string_append_c (sizes, '"'), cells[9].real);
  profpipe_append_integer (g_string_append (sizes, "\":["), cells[10].number);
  profpipe_append_double (g_string_append_c (sizes, ','), cells[11].real);
  g_string_append_c (sizes, ']');
  return TRUE;
}

static gboolean
take_link (gpointer root, const Cell *cells)
{
  g_autofree char *key =
      g_strdup_printf ("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, cells[4].number, cells[5].number);
  Tree *link = tree_enter (enter_operator (root, cells), key);

  if (!tree_is_new (link))
    return TRUE;
  tree_put_text (link, "Transport Type", cells[6].text);
  put_transit (link, cells + 7);
  tree_put_text (link, "Op Name", cells[10].text);
  return TRUE;
}

static void
append_with_total (const Tree *class, GString *out)
{
  guint count = class->keys != NULL ? class->keys->len : 0;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree Span *infos = g_new (Span, count + 1);
  guint n_infos = 0;

  tree_append (class, text);
  for (Member op = members_of ((Span){ text->str, text->len });
       n_infos < count && member_next (&op);)
    infos[n_infos++] = op.value;
  g_string_append_len (out, text->str, (gssize) text->len - 1);
  if (n_infos > 0)
    append_operator_total (out, TOTAL_INFO, infos, n_infos);
  g_string_append_c (out, '}');
}

/* The classes of communication.json end with a total, which has no rows. */
static void
append_steps (const Tree *root, GString *out)
{
  g_string_append_c (out, '{');
  for (guint i = 0; i < root->keys->len; i++) {
    const Tree *step = g_hash_table_lookup (root->objects, root->keys->pdata[i]);

    append_key (out, root->keys->pdata[i]);
    g_string_append_c (out, '{');
    for (guint j = 0; j < step->keys->len; j++) {
      append_key (out, step->keys->pdata[j]);
      append_with_total (g_hash_table_lookup (step->objects, step->keys->pdata[j]), out);
    }
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, '}');
}

GBytes *
ascend_database_load_document (ProfpipeContext *context, const char *path, gboolean is_matrix)
{
  g_autoptr (Database) database = open_summaries (context, path);
  g_autoptr (Tree) root = tree_new ();

  if (database != NULL && is_matrix) {
    database_scan (database, "CommAnalyzerMatrix",
                   KEY_COLUMNS "#src_rank #dst_rank 'transport_type ~transit_size ~transit_time "
                               "~bandwidth 'op_name?",
                   take_link, root);
  } else if (database != NULL) {
    database_scan (database, "CommAnalyzerTime",
                   KEY_COLUMNS "~start_timestamp ~elapse_time ~transit_time ~wait_time "
                               "~synchronization_time ~idle_time",
                   take_times, root);
    database_scan (database, "CommAnalyzerBandwidth",
                   KEY_COLUMNS "'transport_type ~transit_size ~transit_time ~bandwidth "
                               "~large_packet_ratio ~package_size #count ~total_duration",
                   take_bandwidth, root);
  }
  if (root->keys == NULL)
    return NULL;

  GString *out = g_string_new (NULL);
  (is_matrix ? tree_append : append_steps) (root, out);
  return g_string_free_to_bytes (out);
}
