/* SPDX-License-Identifier: Apache-2.0 */
/* The builder's collectives and their tasks. */
#include "builder-private.h"

#include "communication-totals.h"
#include "export/msprof.h"

#define MOST_PLANES 1000

/* A group has a row for its operators, and below it one for each plane. */
static guint32
get_group_track (AscendBuilder *self, int device, const char *group, gint64 plane)
{
  const char *layer = ascend_layer_get_name (ASCEND_LAYER_COMMUNICATION);
  guint32 name = 0;
  BuilderName *known = builder_get_name (self, group, &name);

  if (known->group == 0)
    known->group = ++self->n_groups;

  BuilderPlace place = { ORDER_COMMUNICATION, device,
                         (gint64) (known->group - 1) * (MOST_PLANES + 1) + plane + 1 };
  if (plane >= 0)
    return builder_get_track (self, place, layer, "Plane", plane);

  g_autofree char *title = g_strconcat ("Group ", profpipe_segment_get_string (self->segment, name),
                                        " Communication", NULL);
  return builder_get_track (self, place, layer, title, -1);
}

static void
add_exchange (AscendBuilder *self, const AscendCollective *collective, guint32 name, guint32 row)
{
  AscendExchanges *exchanges = self->tasks->exchanges;
  g_autofree char *id =
      collective->group_id != NULL
          ? g_strdup (collective->group_id)
          : g_strdup_printf ("%" G_GUINT64_FORMAT,
                             hash_group_id (builder_keep (self, collective->group)));
  AscendExchange exchange = {
    profpipe_segment_get_string (self->segment, name),
    builder_keep (self, id),
    .event = row,
  };

  profpipe_storage_append (exchanges->collectives, exchanges->n_collectives, exchange);
}

guint32
ascend_builder_add_collective (AscendBuilder *self, const AscendCollective *collective)
{
  const AscendOperatorInfo info = { .type = collective->type,
                                    .core = "COMMUNICATION",
                                    .mix_blocks = -1 };
  const AscendTask task = { .name = collective->name,
                            .device = collective->device,
                            .model = collective->model,
                            .stream = -1,
                            .id = -1,
                            .context = -1,
                            .start = collective->start,
                            .end = collective->end,
                            .info = &info };
  guint32 track = get_group_track (self, collective->device, collective->group, -1), name = 0;

  builder_get_name (self, collective->name, &name);
  if (collective->n_ranks > 0)
    BUILDER_PUT_NUMBER (self, "rank_size", collective->n_ranks);
  BUILDER_PUT_NUMBER (self, "connection_id", collective->connection);
  BUILDER_PUT_NUMBER (self, "model id", collective->model);
  BUILDER_PUT_TEXT (self, "data_type", collective->data_type);
  BUILDER_PUT_TEXT (self, "alg_type", collective->algorithm);
  BUILDER_PUT_NUMBER (self, "count", collective->count);

  guint32 row = builder_add_slice (self, PROFPIPE_ROLE_OTHER, track, name, task.start, task.end);
  if (row == PROFPIPE_NONE)
    return row;
  msprof_describe_communication (self->segment, row, &g_array_index (self->counts, guint32, 0));
  if (!collective->is_fused)
    ascend_summary_add (self->summary, &task, ascend_summary_find_kernel (self->summary, &task),
                        row);
  add_exchange (self, collective, name, row);
  return row;
}

static gboolean
is (const char *text, const char *word)
{
  return text != NULL && strcmp (text, word) == 0;
}

static AscendMoveKind
find_kind (const AscendTransfer *transfer)
{
  if (is (transfer->rdma, "RDMA_SEND_PAYLOAD"))
    return ASCEND_MOVE_PAYLOAD;
  if (is (transfer->type, "Notify_Wait"))
    return ASCEND_MOVE_WAIT;
  return is (transfer->transport, "SDMA") &&
                 (is (transfer->type, "Memcpy") || is (transfer->type, "Reduce_Inline"))
             ? ASCEND_MOVE_COPY
             : ASCEND_MOVE_OTHER;
}

static AscendLink
find_link (const char *link)
{
  if (is (link, "ON_CHIP"))
    return ASCEND_LINK_LOCAL;
  if (is (link, "HCCS") || is (link, "HCCS_SW"))
    return ASCEND_LINK_HCCS;
  if (is (link, "PCIE"))
    return ASCEND_LINK_PCIE;
  return is (link, "SIO") ? ASCEND_LINK_SIO : ASCEND_LINK_SDMA;
}

static guint32
to_rank (gint64 rank)
{
  return rank >= 0 && rank < G_MAXUINT32 ? (guint32) rank : PROFPIPE_NONE;
}

static int
compare_event (const void *row, const void *exchange)
{
  guint32 first = *(const guint32 *) row, second = ((const AscendExchange *) exchange)->event;

  return (first > second) - (first < second);
}

static void
add_move (AscendExchanges *exchanges, const AscendTransfer *transfer, guint16 plane)
{
  const AscendExchange *owner =
      exchanges->n_collectives > 0
          ? bsearch (&transfer->collective, exchanges->collectives, exchanges->n_collectives,
                     sizeof *owner, compare_event)
          : NULL;
  AscendMoveKind kind = find_kind (transfer);

  if (owner == NULL)
    return;

  AscendMove move = {
    transfer->start,
    transfer->end,
    MAX (transfer->bytes, 0),
    (guint32) (owner - exchanges->collectives),
    to_rank (transfer->source_rank),
    to_rank (transfer->destination_rank),
    plane,
    kind,
    transfer->is_master != FALSE,
    kind == ASCEND_MOVE_COPY ? find_link (transfer->link) : ASCEND_LINK_RDMA,
  };
  profpipe_storage_append (exchanges->moves, exchanges->n_moves, move);
}

guint32
ascend_builder_add_transfer (AscendBuilder *self, const AscendTransfer *transfer)
{
  guint16 plane = (guint16) CLAMP (transfer->plane, 0, MOST_PLANES - 1);
  guint32 track = get_group_track (self, transfer->device, transfer->group, plane), name = 0;

  builder_get_name (self, transfer->type, &name);
  BUILDER_PUT_TEXT (self, "notify_id", transfer->notify);
  BUILDER_PUT_NUMBER (self, "stream id", transfer->stream);
  BUILDER_PUT_NUMBER (self, "task id", transfer->id);
  BUILDER_PUT_NUMBER (self, "context id", transfer->context);
  BUILDER_PUT_TEXT (self, "task type", transfer->type);
  BUILDER_PUT_NUMBER (self, "src rank", transfer->source_rank);
  BUILDER_PUT_NUMBER (self, "dst rank", transfer->destination_rank);
  BUILDER_PUT_TEXT (self, "transport type", transfer->transport);
  BUILDER_PUT_NUMBER (self, "size(Byte)", transfer->bytes);
  BUILDER_PUT_TEXT (self, "data type", transfer->data_type);
  BUILDER_PUT_TEXT (self, "link type", transfer->link);
  builder_put_bandwidth (self, transfer->bytes, transfer->start, transfer->end);
  BUILDER_PUT_NUMBER (self, "model id", transfer->model);

  guint32 row =
      builder_add_slice (self, PROFPIPE_ROLE_OTHER, track, name, transfer->start, transfer->end);
  if (row == PROFPIPE_NONE)
    return row;
  msprof_describe_transfer (self->segment, row, transfer);
  add_move (self->tasks->exchanges, transfer, plane);
  return row;
}
