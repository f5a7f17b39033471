/* SPDX-License-Identifier: Apache-2.0 */
#include "cluster.h"

/* Far beyond any real time or size, and small enough that sums over all steps do not wrap round. */
#define MAX_AMOUNT ((gint64) 1 << 50)
#define MAX_STEPS 1000

G_DEFINE_FINAL_TYPE (ProfpipeCluster, profpipe_cluster, G_TYPE_OBJECT)

static void
rank_free (Rank *self)
{
  g_free (self->name);
  g_free (self->capture);
  g_free (self->results);
  g_strfreev (self->files);
  g_array_unref (self->steps);
  g_clear_pointer (&self->device, json_node_unref);
  g_clear_pointer (&self->devices, json_node_unref);
  g_clear_pointer (&self->findings, json_node_unref);
  g_array_unref (self->links);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rank, rank_free)

static void
profpipe_cluster_finalize (GObject *object)
{
  ProfpipeCluster *self = PROFPIPE_CLUSTER (object);

  g_ptr_array_unref (self->ranks);
  g_array_unref (self->links);
  g_string_chunk_free (self->texts);
  G_OBJECT_CLASS (profpipe_cluster_parent_class)->finalize (object);
}

static void
profpipe_cluster_class_init (ProfpipeClusterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_cluster_finalize;
}

static void
profpipe_cluster_init (ProfpipeCluster *self)
{
  self->ranks = g_ptr_array_new_with_free_func ((GDestroyNotify) rank_free);
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  self->texts = g_string_chunk_new (4096);
}

gint64
span_get_integer (Span value, gint64 fallback)
{
  gint64 number = 0;

  return profpipe_json_get_decimal (value.data, value.length, 0, &number) ? number : fallback;
}

int
compare_integers (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

void
sort_unique (GArray *numbers)
{
  gint64 *all = (gint64 *) numbers->data;
  guint kept = 0;

  g_array_sort (numbers, compare_integers);
  for (guint i = 0; i < numbers->len; i++)
    if (kept == 0 || all[i] != all[kept - 1])
      all[kept++] = all[i];
  g_array_set_size (numbers, kept);
}

static gint64
get_amount (Span object, const char *key)
{
  gint64 amount = span_get_integer (span_find (object, key), 0);

  return CLAMP (amount, 0, MAX_AMOUNT);
}

static gint64
get_rank (Span object, const char *key)
{
  gint64 number = span_get_integer (span_find (object, key), NO_RANK);

  return number >= 0 && number <= MAX_RANK ? number : NO_RANK;
}

static const char *
intern (ProfpipeCluster *self, Span value)
{
  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);

  return g_string_chunk_insert_const (self->texts, text != NULL ? text : "");
}

static Member
elements_of (Span object, const char *key)
{
  Span array = span_find (object, key);

  return members_of (array.data != NULL && *array.data == '[' ? array : (Span){ 0 });
}

static JsonNode *
parse_member (Span object, const char *key, char bracket)
{
  Span value = span_find (object, key);
  g_autofree char *text =
      value.data != NULL && *value.data == bracket ? g_strndup (value.data, value.length) : NULL;

  return text != NULL ? json_from_string (text, NULL) : NULL;
}

static Round
read_round (Span object)
{
  Round round = {
    .id = span_get_integer (span_find (object, "id"), 0),
    .duration = get_amount (object, "duration_ns"),
    .compute = get_amount (object, "compute_ns"),
    .communication = get_amount (object, "communication_ns"),
    .exposed = get_amount (object, "exposed_communication_ns"),
    .preparing = get_amount (object, "preparing_ns"),
    .kernels = get_amount (object, "kernels"),
    .collectives = get_amount (object, "collectives"),
  };
  gint64 *metrics = round.metrics;

  metrics[METRIC_COMPUTE] = round.compute + get_amount (object, "exposed_copy_ns");
  metrics[METRIC_INPUT] = get_amount (object, "input_ns");
  metrics[METRIC_WAITING] = round.exposed + get_amount (object, "blocked_ns");
  metrics[METRIC_OWN] = round.duration - metrics[METRIC_WAITING];
  metrics[METRIC_HOST] = metrics[METRIC_OWN] - metrics[METRIC_COMPUTE] - metrics[METRIC_INPUT];
  return round;
}

static void
read_peers (ProfpipeCluster *self, Rank *rank, Span digest)
{
  for (Member wait = elements_of (digest, "waits"); member_next (&wait);)
    rank->greatest_peer = MAX (rank->greatest_peer, get_rank (wait.value, "rank"));
  for (Member entry = elements_of (digest, "links"); member_next (&entry);) {
    Link link = {
      .destination = get_rank (entry.value, "peer"),
      .group = intern (self, span_find (entry.value, "group")),
      .transport = intern (self, span_find (entry.value, "transport")),
      .bytes = get_amount (entry.value, "bytes"),
      .total = get_amount (entry.value, "total_ns"),
      .large_bytes = get_amount (entry.value, "large_bytes"),
      .large_total = get_amount (entry.value, "large_ns"),
    };

    rank->greatest_peer = MAX (rank->greatest_peer, link.destination);
    g_array_append_val (rank->links, link);
  }
}

static void
read_digest (ProfpipeCluster *self, ProfpipeContext *context, Rank *rank, Span digest)
{
  rank->number = get_rank (digest, "rank");
  rank->world_size = get_rank (digest, "world_size");
  rank->device = parse_member (digest, "device", '{');
  rank->devices = parse_member (digest, "devices", '[');
  rank->findings = parse_member (digest, "findings", '[');
  rank->has_device = rank->device != NULL;
  rank->start = span_get_integer (span_find (span_find (digest, "device"), "start_ns"), 0);
  rank->all = read_round (span_find (digest, "whole"));
  for (Member step = elements_of (digest, "steps");
       member_next (&step) && rank->steps->len < MAX_STEPS;) {
    Round round = read_round (step.value);

    g_array_append_val (rank->steps, round);
  }
  g_array_sort (rank->steps, compare_integers);
  read_peers (self, rank, digest);
  if (get_amount (digest, "omitted_steps") > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "only its first %u steps are compared; --steps chooses others",
                             rank->steps->len);
}

char *
rank_find_result (const Rank *self, const char *name)
{
  if (self->files == NULL || !g_strv_contains ((const char *const *) self->files, name))
    return NULL;
  return g_build_filename (self->results, name, NULL);
}

/* Files of an earlier run may lie in the folder; the summary lists those of the last. */
static GStrv
list_files (ProfpipeContext *context, const char *results)
{
  g_autofree char *path = g_build_filename (results, "summary.json", NULL);
  g_autoptr (GBytes) summary = document_load (context, path, 1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (summary == NULL)
    return NULL;
  for (Member file = elements_of (document_get_root (summary), "files"); member_next (&file);) {
    Span value = span_find (file.value, "name");
    g_autofree char *name = profpipe_json_dup_text (value.data, value.length);

    if (name != NULL)
      g_strv_builder_add (builder, name);
  }
  return g_strv_builder_end (builder);
}

static char *
dup_path (Span entry, const char *key)
{
  Span value = span_find (entry, key);
  g_autofree char *escaped = profpipe_json_dup_text (value.data, value.length);

  return g_uri_unescape_string (escaped, NULL);
}

static Rank *
rank_new (Span entry)
{
  Rank *self = g_new0 (Rank, 1);

  self->capture = dup_path (entry, "capture");
  self->results = dup_path (entry, "results");
  if (self->capture == NULL)
    self->capture = g_strdup ("");
  self->name = g_filename_display_basename (self->capture);
  if (self->results != NULL && !g_path_is_absolute (self->results)) {
    g_free (self->name);
    self->name = g_filename_display_basename (self->results);
  }
  self->whole = span_get_integer (span_find (entry, "exit"), 1) == PROFPIPE_EXIT_OK;
  self->greatest_peer = NO_RANK;
  self->steps = g_array_new (FALSE, FALSE, sizeof (Round));
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  return self;
}

static void
add_capture (ProfpipeCluster *self, ProfpipeContext *context, Span entry)
{
  g_autoptr (Rank) rank = rank_new (entry);
  gboolean failed = span_get_integer (span_find (entry, "exit"), 1) == PROFPIPE_EXIT_FAILED;

  if (rank->results != NULL)
    rank->files = list_files (context, rank->results);

  g_autofree char *path = rank_find_result (rank, DIGEST_NAME);
  g_autoptr (GBytes) digest = path != NULL ? document_load (context, path, 0) : NULL;
  if (digest == NULL || g_bytes_get_size (digest) == 0) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                             failed ? "its analysis failed, so it is left out"
                                    : "it gave no digest of a timeline, so it is left out");
    return;
  }
  if (!rank->whole)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "%s, so its figures may be too low; its own summary.json says more",
                             failed ? "part of its analysis failed" : "its input is damaged");
  read_digest (self, context, rank, document_get_root (digest));
  g_ptr_array_add (self->ranks, g_steal_pointer (&rank));
}

ProfpipeCluster *
cluster_read (ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeCluster) self = g_object_new (PROFPIPE_TYPE_CLUSTER, NULL);
  const char *path = profpipe_context_get_capture (context);
  g_autoptr (GBytes) roster =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? document_load (context, path, 1) : NULL;
  Member entry =
      roster != NULL ? elements_of (document_get_root (roster), "captures") : (Member){ 0 };

  if (entry.container.data == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s is no list of analysed captures; profpipe runs this parser itself when it is "
                 "given several",
                 path);
    return NULL;
  }
  for (; member_next (&entry); self->n_captures++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    add_capture (self, context, entry.value);
  }
  cluster_number_ranks (self, context);
  return g_steal_pointer (&self);
}

ProfpipeCluster *
cluster_get (ProfpipeContext *context, GError **error)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PRODUCT_CLUSTER);

  if (products->len > 0 && PROFPIPE_IS_CLUSTER (products->pdata[0]))
    return products->pdata[0];
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "there are no ranks");
  return NULL;
}

static int
compare_number_with_rank (gconstpointer number, gconstpointer rank)
{
  return COMPARE (*(const gint64 *) number, (*(Rank *const *) rank)->number);
}

const Rank *
cluster_find_rank (const ProfpipeCluster *self, gint64 number)
{
  Rank **found = self->ranks->len > 0 ? bsearch (&number, self->ranks->pdata, self->ranks->len,
                                                 sizeof (gpointer), compare_number_with_rank)
                                      : NULL;

  return found != NULL ? *found : NULL;
}

const Round *
rank_find_step (const Rank *self, gint64 id)
{
  if (self->steps->len == 0)
    return NULL;
  return bsearch (&id, self->steps->data, self->steps->len, sizeof (Round), compare_integers);
}

GArray *
cluster_list_steps (const ProfpipeCluster *self)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    for (guint j = 0; j < rank->steps->len; j++)
      g_array_append_val (ids, g_array_index (rank->steps, Round, j).id);
  }
  sort_unique (ids);
  return ids;
}
