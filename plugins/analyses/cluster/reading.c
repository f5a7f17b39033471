/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the list of a job's captures, and the digest of each. */
#include "collectives.h"

/* The collectives of all ranks that are matched, and the least of one rank. */
#define MAX_CALLS_OF_JOB 2000000
#define LEAST_CALLS 500

static gint64
get_amount (Span object, const char *key)
{
  gint64 amount = span_get_integer (span_find (object, key), 0);

  return CLAMP (amount, 0, MAX_AMOUNT);
}

static gint64
get_time (Span value)
{
  gint64 time = span_get_integer (value, 0);

  return CLAMP (time, -PROFPIPE_TIME_LIMIT / 2, PROFPIPE_TIME_LIMIT / 2);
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
    .start = get_time (span_find (object, "start_ns")),
    .duration = get_amount (object, "duration_ns"),
    .compute = get_amount (object, "compute_ns"),
    .communication = get_amount (object, "communication_ns"),
    .exposed = get_amount (object, "exposed_communication_ns"),
    .preparing = get_amount (object, "preparing_ns"),
    .copying = get_amount (object, "exposed_copy_ns"),
    .blocked = get_amount (object, "blocked_ns"),
    .receiving = get_amount (object, "receiving_ns"),
    .exchanging = get_amount (object, "exchanging_ns"),
    .kernels = get_amount (object, "kernels"),
    .collectives = get_amount (object, "collectives"),
  };

  round.metrics[METRIC_INPUT] = get_amount (object, "input_ns");
  round_finish (&round);
  return round;
}

static void
read_peers (ProfpipeCluster *self, Rank *rank, Span digest)
{
  for (Member wait = elements_of (digest, "waits"); member_next (&wait);)
    rank->greatest_peer = MAX (rank->greatest_peer, get_rank (wait.value, "rank"));
  for (Member entry = elements_of (digest, "awaited"); member_next (&entry);)
    g_hash_table_insert (rank->awaited, GINT_TO_POINTER (get_rank (entry.value, "peer") + 1),
                         GINT_TO_POINTER (get_rank (entry.value, "rank") + 1));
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

    Group *group = rank_join_group (self, rank, link.group)->group;
    group->greatest_peer = MAX (group->greatest_peer, link.destination);
  }
}

static gint64
clamp_amount (Span value, gint64 least)
{
  gint64 amount = span_get_integer (value, least);

  return CLAMP (amount, least, MAX_AMOUNT);
}

static Kind
get_kind (Span value)
{
  gint64 kind = span_get_integer (value, KIND_UNKNOWN);

  return kind >= 0 && kind < N_KINDS ? (Kind) kind : KIND_UNKNOWN;
}

/* With `rests`, the call is only summed. */
static void
read_call (ProfpipeCluster *self, Rank *rank, Span row, GHashTable *rests)
{
  Span cells[N_CELLS] = { 0 };
  Member cell = members_of (*row.data == '[' ? row : (Span){ 0 });

  for (gsize i = 0; i < N_CELLS; i++) {
    if (!member_next (&cell))
      return;
    cells[i] = cell.value;
  }

  Call call = { .start = get_time (cells[CELL_START]),
                .duration = clamp_amount (cells[CELL_DURATION], 0),
                .exposed = clamp_amount (cells[CELL_EXPOSED], 0) };
  const char *group = intern (self, cells[CELL_GROUP]);
  Kind kind = get_kind (cells[CELL_KIND]);
  gint64 bytes = clamp_amount (cells[CELL_BYTES], -1);
  if (rests != NULL)
    rests_add (rests, rank_obtain_shape (self, rank, group, kind, bytes), 1, call.duration);
  else
    rank_add_call (self, rank, call, group, kind, bytes,
                   span_get_integer (cells[CELL_SEQUENCE], -1));
}

/* Of the ranks that have most such calls, the one that spent least in them has waited least. */
static void
offer_rest (gpointer key, gpointer value, gpointer data)
{
  Shape *shape = key;
  const Rest *rest = value;

  if (rest->calls > shape->rest_calls ||
      (rest->calls == shape->rest_calls && rest->time < shape->rest_time)) {
    shape->rest_calls = rest->calls;
    shape->rest_time = rest->time;
  }
}

static void
read_collectives (ProfpipeCluster *self, ProfpipeContext *context, Rank *rank, Span digest)
{
  gsize most = MAX (MAX_CALLS_OF_JOB / self->n_captures, LEAST_CALLS);
  gint64 omitted = get_amount (digest, "omitted_collectives");
  g_autoptr (GHashTable) rests = rests_new ();

  for (Member group = elements_of (digest, "groups"); member_next (&group);)
    rank_declare_group (self, rank, intern (self, span_find (group.value, "name")),
                        get_amount (group.value, "size"),
                        intern (self, span_find (group.value, "purpose")),
                        intern (self, span_find (group.value, "members")));
  for (Member row = elements_of (digest, "collectives"); member_next (&row);) {
    omitted += rank->n_calls >= most;
    read_call (self, rank, row.value, rank->n_calls < most ? NULL : rests);
  }
  for (Member entry = elements_of (digest, "other_collectives"); member_next (&entry);)
    rests_add (rests,
               rank_obtain_shape (self, rank, intern (self, span_find (entry.value, "group")),
                                  get_kind (span_find (entry.value, "kind")),
                                  clamp_amount (span_find (entry.value, "bytes"), -1)),
               get_amount (entry.value, "calls"), get_amount (entry.value, "total_ns"));
  g_hash_table_foreach (rests, offer_rest, NULL);
  if (omitted > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                             "only its first %" G_GSIZE_FORMAT " collectives are matched with the "
                             "other ranks'; the other %" G_GINT64_FORMAT " count in the job's "
                             "calls and durations, but not in its waits, its findings on bandwidth "
                             "or cluster_communication.json; --steps chooses others",
                             rank->n_calls, omitted);
}

static char *
dup_cells (Span activity, const char *key)
{
  Span value = span_find (activity, key);
  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);

  return text != NULL ? g_strndup (text, MIN (strspn (text, "0123456789"), MAX_CELLS)) : NULL;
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
  rank->has_own_steps = get_amount (digest, "own_steps") > 0;
  rank->has_inferred_steps = get_amount (digest, "inferred_steps") > 0;
  rank->has_host_calls = get_amount (digest, "host_calls") > 0;
  rank->device_number = get_rank (span_find (digest, "device"), "id");
  rank->link_speed = (double) get_amount (digest, "link_megabytes_per_second") / 1000;
  rank->thinned = get_amount (digest, "thinned") > 0;
  rank->summarised = get_amount (digest, "summarised") > 0;
  rank->recorded_waits = get_amount (digest, "recorded_waits_ns");

  Span activity = span_find (digest, "activity");
  rank->activity =
      (Activity){ get_time (span_find (activity, "start_ns")), get_amount (activity, "cell_ns"),
                  dup_cells (activity, "compute"), dup_cells (activity, "communication") };
  rank->start =
      span_get_integer (span_find (span_find (digest, "device"), "start_ns"), rank->activity.start);
  rank->span = get_amount (span_find (digest, "device"), "span_ns");
  rank->all = read_round (span_find (digest, "whole"));
  if (!rank->has_device && rank->has_host_calls) {
    rank->start = rank->all.start;
    rank->span = rank->all.duration;
  }
  for (Member step = elements_of (digest, "steps");
       member_next (&step) && rank->steps->len < MAX_STEPS;) {
    Round round = read_round (step.value);

    g_array_append_val (rank->steps, round);
  }
  g_array_sort (rank->steps, compare_integers);
  read_collectives (self, context, rank, digest);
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
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  Span summary = { 0 };
  gsize used = 0;

  if (input != NULL)
    summary.data = profpipe_input_get_data (input, &summary.length);
  /* Salvaging tells what is wrong with it, but would first spell all of it anew. */
  if (input == NULL || *summary.data != '{' ||
      !profpipe_json_check (summary.data, summary.length, &used, NULL) ||
      used + strspn (summary.data + used, " \t\r\n") < summary.length) {
    G_GNUC_UNUSED g_autoptr (GBytes) rest = document_salvage (context, path, 1, "members", NULL);

    return list_folder (context, results);
  }
  for (Member file = elements_of (summary, "files"); member_next (&file);) {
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
read_entry (Span entry)
{
  Rank *self = rank_new ();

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
  return self;
}

static void
add_capture (ProfpipeCluster *self, ProfpipeContext *context, Span entry)
{
  g_autoptr (Rank) rank = read_entry (entry);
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
    g_ptr_array_add (self->left_out, g_steal_pointer (&rank));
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
  for (Member counted = entry; member_next (&counted);)
    self->n_captures++;
  while (member_next (&entry)) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    add_capture (self, context, entry.value);
  }
  cluster_number_ranks (self, context);
  return g_steal_pointer (&self);
}
