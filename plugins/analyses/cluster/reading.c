/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the list of a job's captures, and the digest of each. */
#include "cluster.h"

/* Far beyond any real time or size, and small enough that sums over all steps do not wrap round. */
#define MAX_AMOUNT ((gint64) 1 << 50)
#define MAX_STEPS 1000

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
  metrics[METRIC_OWN] = MAX (round.duration - metrics[METRIC_WAITING], 0);
  metrics[METRIC_HOST] =
      MAX (metrics[METRIC_OWN] - metrics[METRIC_COMPUTE] - metrics[METRIC_INPUT], 0);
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
  rank->span = get_amount (span_find (digest, "device"), "span_ns");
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

/* A relative path starts at the folder of the list of captures. */
static GStrv
list_folder (ProfpipeContext *context, const char *results)
{
  g_autofree char *base = g_path_get_dirname (profpipe_context_get_capture (context));
  g_autofree char *path = g_canonicalize_filename (results, base);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    g_strv_builder_add (builder, name);
  return g_strv_builder_end (builder);
}

/* Files of an earlier run may lie in the folder; the summary, if whole, lists those of the last. */
static GStrv
list_files (ProfpipeContext *context, const char *results)
{
  g_autofree char *path = g_build_filename (results, "summary.json", NULL);
  gboolean whole = FALSE;
  g_autoptr (GBytes) summary = document_salvage (context, path, 1, "members", &whole);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (!whole)
    return list_folder (context, results);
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
  self->results = span_find (entry, "fault").data == NULL ? dup_path (entry, "results") : NULL;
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
  gboolean whole = FALSE;

  if (rank->results == NULL && !failed && !rank->whole) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, rank->name,
                             "nothing of it can be read, so this rank is lost");
    return;
  }
  if (rank->results != NULL)
    rank->files = list_files (context, rank->results);

  g_autofree char *path = rank_find_result (rank, DIGEST_NAME);
  g_autoptr (GBytes) digest =
      path != NULL ? document_salvage (context, path, 1, "figures", &whole) : NULL;
  if (digest == NULL) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name, "%s, so it is left out",
                             failed         ? "its analysis failed"
                             : path != NULL ? "its digest cannot be read"
                                            : "it gave no digest of a timeline");
    return;
  }
  if (!rank->whole)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "%s, so its figures may be too low; its own summary.json says more",
                             failed ? "part of its analysis failed" : "its input is damaged");
  rank->whole &= whole;
  read_digest (self, context, rank, document_get_root (digest));
  g_ptr_array_add (self->ranks, g_steal_pointer (&rank));
}

ProfpipeCluster *
cluster_read (ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeCluster) self = g_object_new (PROFPIPE_TYPE_CLUSTER, NULL);
  const char *path = profpipe_context_get_capture (context);
  g_autoptr (GBytes) roster = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                  ? document_salvage (context, path, 1, "captures", NULL)
                                  : NULL;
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
