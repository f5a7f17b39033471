/* SPDX-License-Identifier: Apache-2.0 */
/* Collects the ranks' calls, and sorts them by group, shape and meeting. */
#include "collectives.h"

/* Bounds the search among a rank's groups. */
#define MAX_GROUPS_OF_RANK 256
#define MAX_NAME_LETTERS 200

/* A name that holds another comes before it. */
static const struct {
  const char *name, *synonym;
} kinds[N_KINDS] = {
  [KIND_UNKNOWN] = { "unknown", NULL },
  [KIND_REDUCE_SCATTER] = { "reducescatter", NULL },
  [KIND_ALL_REDUCE] = { "allreduce", "crossdevicereduce" },
  [KIND_ALL_GATHER] = { "allgather", NULL },
  [KIND_ALL_TO_ALL] = { "alltoall", NULL },
  [KIND_BARRIER] = { "barrier", NULL },
  [KIND_DISPATCH] = { "dispatch", NULL },
  [KIND_COMBINE] = { "combine", NULL },
  [KIND_SEND_RECEIVE] = { "sendrecv", NULL },
  [KIND_SEND] = { "send", NULL },
  [KIND_RECEIVE] = { "recv", "receive" },
  [KIND_BROADCAST] = { "broadcast", NULL },
  [KIND_REDUCE] = { "reduce", NULL },
  [KIND_GATHER] = { "gather", NULL },
  [KIND_SCATTER] = { "scatter", NULL },
};

/* The libraries spell the same words in many ways, so only the letters count. */
Kind
kind_from_name (const char *name)
{
  char letters[MAX_NAME_LETTERS + 1];
  gsize length = 0;

  for (; *name != '\0' && *name != '<' && length < MAX_NAME_LETTERS; name++)
    if (g_ascii_isalpha (*name))
      letters[length++] = g_ascii_tolower (*name);
  letters[length] = '\0';
  for (Kind kind = KIND_UNKNOWN + 1; kind < N_KINDS; kind++)
    if (strstr (letters, kinds[kind].name) != NULL ||
        (kinds[kind].synonym != NULL && strstr (letters, kinds[kind].synonym) != NULL))
      return kind;
  return KIND_UNKNOWN;
}

const char *
kind_get_name (Kind kind)
{
  return kinds[kind].name;
}

/* As nccl-tests has them. */
double
kind_get_bus_factor (Kind kind, gint64 size)
{
  if (kind_is_exchange (kind) || kind == KIND_BROADCAST || kind == KIND_REDUCE)
    return 1;
  if (size < 2 || kind == KIND_UNKNOWN || kind == KIND_BARRIER)
    return 0;
  return (kind == KIND_ALL_REDUCE ? 2 : 1) * (double) (size - 1) / (double) size;
}

void
group_free (gpointer data)
{
  Group *self = data;

  g_array_unref (self->members);
  g_hash_table_unref (self->meetings);
  g_ptr_array_unref (self->ranks);
  g_free (self);
}

guint
shape_hash (gconstpointer data)
{
  const Shape *self = data;

  return g_direct_hash (self->group) ^ (g_int64_hash (&self->bytes) * N_KINDS + self->kind);
}

gboolean
shape_equal (gconstpointer a, gconstpointer b)
{
  const Shape *first = a, *second = b;

  return first->group == second->group && first->kind == second->kind &&
         first->bytes == second->bytes;
}

/* Names need not be unique in a large job, but they are together with the members. */
static Group *
obtain_group (ProfpipeCluster *self, const char *name, gint64 size, const char *purpose,
              const char *members)
{
  g_autofree char *key = g_strconcat (members, "\n", name, NULL);
  Group *group = g_hash_table_lookup (self->groups_by_key, key);

  if (group != NULL)
    return group;

  GArray *list = rank_list_parse (members);
  group = g_new (Group, 1);
  *group = (Group){
    .name = g_string_chunk_insert_const (self->texts, name),
    .purpose = g_string_chunk_insert_const (self->texts, purpose),
    .member_list = g_string_chunk_insert_const (self->texts, list != NULL ? members : ""),
    .members = list != NULL ? list : g_array_new (FALSE, FALSE, sizeof (gint64)),
    .size = list != NULL && list->len > 0 ? list->len : CLAMP (size, 0, MAX_RANK),
    .greatest_peer = NO_RANK,
    .meetings = g_hash_table_new (NULL, NULL),
    .ranks = g_ptr_array_new (),
  };
  g_ptr_array_add (self->groups, group);
  g_hash_table_insert (self->groups_by_key, g_steal_pointer (&key), group);
  return group;
}

/* Returns the number of the rank's groups if it has none of that name. */
static guint
find_membership (const Rank *rank, const char *name)
{
  guint place = 0;

  while (place < rank->groups->len &&
         !g_str_equal (((Membership *) rank->groups->pdata[place])->group->name, name))
    place++;
  return place;
}

void
rank_declare_group (ProfpipeCluster *self, Rank *rank, const char *name, gint64 size,
                    const char *purpose, const char *members)
{
  if (find_membership (rank, name) < rank->groups->len ||
      (rank->groups->len >= MAX_GROUPS_OF_RANK && *name != '\0'))
    return;

  Membership membership = { obtain_group (self, name, size, purpose, members), rank, FALSE, 0, 0 };
  g_ptr_array_add (rank->groups, g_memdup2 (&membership, sizeof membership));
}

void
rank_declare_groups (ProfpipeCluster *self, Rank *rank, ProfpipeContext *context)
{
  ProfpipeTable *table = profpipe_context_find_table (context, PROFPIPE_TABLE_RANK_GROUPS);
  g_autoptr (ProfpipeCursor) cursor = table != NULL ? profpipe_cursor_new (table) : NULL;

  for (guint32 row = 0; cursor != NULL && profpipe_cursor_seek (cursor, row); row++) {
    const char *members =
        profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "members"));
    gint64 size = 0;

    if (!profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "size"), &size))
      size = 0;
    rank_declare_group (
        self, rank, profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "group")),
        size, profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "purpose")),
        members);
  }
}

/* Groups past the limit count as one without a name. */
static guint
join (ProfpipeCluster *self, Rank *rank, const char *name)
{
  guint place = find_membership (rank, name);

  if (place == rank->groups->len) {
    name = place < MAX_GROUPS_OF_RANK ? name : "";
    rank_declare_group (self, rank, name, 0, "", "");
    place = find_membership (rank, name);
  }
  ((Membership *) rank->groups->pdata[place])->used = TRUE;
  return place;
}

Membership *
rank_join_group (ProfpipeCluster *self, Rank *rank, const char *name)
{
  guint place = join (self, rank, name);

  return rank->groups->pdata[place];
}

static Shape *
obtain_shape (ProfpipeCluster *self, Shape key)
{
  Shape *shape = g_hash_table_lookup (self->shape_set, &key);

  if (shape == NULL) {
    shape = g_memdup2 (&key, sizeof key);
    g_ptr_array_add (self->shapes, shape);
    g_hash_table_add (self->shape_set, shape);
  }
  return shape;
}

Shape *
rank_obtain_shape (ProfpipeCluster *self, Rank *rank, const char *group, Kind kind, gint64 bytes)
{
  return obtain_shape (self, (Shape){ .group = rank_join_group (self, rank, group)->group,
                                      .kind = kind,
                                      .bytes = CLAMP (bytes, -1, MAX_AMOUNT) });
}

GHashTable *
rests_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

void
rests_add (GHashTable *rests, Shape *shape, gint64 calls, gint64 time)
{
  Rest *rest = g_hash_table_lookup (rests, shape);

  if (rest == NULL)
    g_hash_table_insert (rests, shape, rest = g_new0 (Rest, 1));
  rest->calls = MIN (rest->calls + calls, MAX_AMOUNT);
  rest->time = MIN (rest->time + time, MAX_AMOUNT);
}

static guint32
obtain_meeting (ProfpipeCluster *self, const Rank *rank, Group *group, gint64 sequence)
{
  gsize known =
      GPOINTER_TO_SIZE (g_hash_table_lookup (group->meetings, GSIZE_TO_POINTER (sequence)));

  if (known > 0 && self->meetings[known - 1].added != rank) {
    self->meetings[known - 1].added = rank;
    return known - 1;
  }
  profpipe_storage_append (self->meetings, self->n_meetings,
                           (Meeting){ .sequence = sequence, .added = rank });
  if (known == 0 && sequence >= 0)
    g_hash_table_insert (group->meetings, GSIZE_TO_POINTER (sequence),
                         GSIZE_TO_POINTER (self->n_meetings));
  return self->n_meetings - 1;
}

void
rank_add_call (ProfpipeCluster *self, Rank *rank, Call call, const char *group, Kind kind,
               gint64 bytes, gint64 sequence)
{
  call.membership = join (self, rank, group);

  Group *joined = ((Membership *) rank->groups->pdata[call.membership])->group;
  call.start = CLAMP (call.start, -PROFPIPE_TIME_LIMIT / 2, PROFPIPE_TIME_LIMIT / 2);
  call.duration = CLAMP (call.duration, 0, MAX_AMOUNT);
  call.exposed = CLAMP (call.exposed, 0, call.duration);
  call.shape = obtain_shape (
      self, (Shape){ .group = joined, .kind = kind, .bytes = CLAMP (bytes, -1, MAX_AMOUNT) });
  call.meeting = obtain_meeting (self, rank, joined, MAX (sequence, -1));
  profpipe_storage_append (rank->calls, rank->n_calls, call);
}

/* A group numbers its members from 0. Without a declaration, that gives their ranks if the group is
 * the whole job, or if all members were captured, which is sure only if no rank is missing. */
gint64
cluster_find_member (const ProfpipeCluster *self, const Rank *rank, const char *group, gint64 peer)
{
  guint place = find_membership (rank, group);

  if (place == rank->groups->len || peer < 0)
    return NO_RANK;

  const Group *known = ((Membership *) rank->groups->pdata[place])->group;
  if (known->members->len > 0)
    return peer < known->members->len ? g_array_index (known->members, gint64, peer) : NO_RANK;
  if (self->ranks->len == self->world_size && peer < known->ranks->len &&
      known->ranks->len > known->greatest_peer)
    return ((Rank *) known->ranks->pdata[peer])->number;
  return known->ranks->len == self->n_communicating ? peer : NO_RANK;
}
