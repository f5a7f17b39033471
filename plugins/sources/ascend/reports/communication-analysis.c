/* SPDX-License-Identifier: Apache-2.0 */
/* What `msprof --analyze` makes of a collective's tasks. */
#include "communication.h"

#include "members.h"

#define N_TRANSPORTS (ASCEND_LINK_SIO + 1)
#define MILLION 1e6 /* bytes in a MB, and nanoseconds in a ms */
#define LARGE_PACKET 32000000
#define LARGE_RDMA_PACKET 500000

static const char *const link_names[] = { "RDMA", "HCCS", "PCIE", "SDMA", "SIO", "LOCAL" };

/* A copy, or a run of RDMA payloads with the tasks that confirm it. */
typedef struct {
  gint64 bytes, time;
  guint32 source, destination;
  AscendLink link;
} Packet;

typedef struct {
  gint64 start, first, last, transit, wait, synchronization;
  guint plane;
  GArray *packets;
} Analysis;

/* Where no task is marked as the master, the main stream is the lowest plane that deals with a
 * peer. Planes below it hold its copies within the chip. */
static const AscendMove *
find_first_remote (const AscendMove *moves, const AscendMove *end)
{
  for (const AscendMove *move = moves; move < end; move++)
    if (move->kind != ASCEND_MOVE_OTHER && move->link != ASCEND_LINK_LOCAL)
      return move;
  return moves;
}

static void
find_main_plane (Analysis *self, const AscendMove *moves, const AscendMove *end)
{
  const AscendMove *first = moves;

  for (const AscendMove *move = moves; move < end; move++)
    if (move->is_master && (!first->is_master || move->start < first->start))
      first = move;
  self->plane = first->is_master ? first->plane : find_first_remote (moves, end)->plane;
  self->start = self->first = self->last = first->start;
  for (const AscendMove *move = moves; move < end; move++)
    if (move->plane == self->plane || (!first->is_master && move->plane < self->plane)) {
      self->first = MIN (self->first, move->start);
      self->last = MAX (self->last, move->end);
    }
}

/* `n_closing` tasks follow a run of payloads, and the transfer ends with the last of them. */
static void
walk_plane (Analysis *self, const AscendMove *move, const AscendMove *end, gssize n_closing)
{
  gboolean is_main = move->plane == self->plane, has_moved = FALSE;

  while (move < end) {
    const AscendMove *first = move++;
    Packet packet = { first->bytes, first->end - first->start, first->source,
                      first->destination != PROFPIPE_NONE ? first->destination : first->source,
                      first->link };

    if (first->kind == ASCEND_MOVE_WAIT && is_main) {
      self->wait = add_capped (self->wait, packet.time);
      self->synchronization = has_moved ? self->synchronization : self->wait;
    }
    if (first->kind == ASCEND_MOVE_PAYLOAD) {
      for (; move < end && move->kind == ASCEND_MOVE_PAYLOAD; move++)
        packet.bytes = add_capped (packet.bytes, move->bytes);
      if (end - move < n_closing)
        continue;
      move += n_closing;
      packet.time = move[-1].end - first->start;
    } else if (first->kind != ASCEND_MOVE_COPY) {
      continue;
    }
    g_array_append_val (self->packets, packet);
    if (is_main && packet.link != ASCEND_LINK_LOCAL) {
      self->transit = add_capped (self->transit, packet.time);
      has_moved = TRUE;
    }
  }
}

/* Millionths, exactly, and as Python prints them unless they are tiny. */
static void
append_millionths (GString *out, gint64 amount)
{
  char digits[] = ".000000";
  gsize length = sizeof digits - 1;

  if (amount < 0)
    g_string_append_c (out, '-');
  profpipe_append_integer (out, ABS (amount / 1000000));
  for (gint64 rest = ABS (amount % 1000000), i = 6; rest > 0; rest /= 10)
    digits[i--] = (char) ('0' + rest % 10);
  while (length > 2 && digits[length - 1] == '0')
    length--;
  if (amount != 0)
    g_string_append_len (out, digits, (gssize) length);
}

static void
append_amount (GString *out, const char *key, gint64 amount)
{
  append_key (out, key);
  append_millionths (out, amount);
}

static void
open_object (GString *out, const char *key)
{
  append_key (out, key);
  g_string_append_c (out, '{');
}

static void
append_times (GString *out, const Analysis *self)
{
  gint64 elapsed = self->last - self->first;

  open_object (out, TIME_INFO);
  append_key (out, START_TIME);
  profpipe_append_microseconds (out, self->start);
  append_amount (out, "Elapse Time(ms)", elapsed);
  append_amount (out, TRANSIT_TIME, self->transit);
  append_amount (out, "Wait Time(ms)", self->wait);
  append_amount (out, "Synchronization Time(ms)", self->synchronization);
  append_amount (out, "Idle Time(ms)", elapsed - add_capped (self->transit, self->wait));
  append_ratio (out, "Wait Time Ratio", (double) self->wait,
                (double) self->wait + (double) self->transit);
  append_ratio (out, "Synchronization Time Ratio", (double) self->synchronization,
                (double) self->synchronization + (double) self->transit);
  g_string_append_c (out, '}');
}

static void
append_transit (GString *out, gint64 bytes, gint64 time)
{
  append_amount (out, TRANSIT_SIZE, bytes);
  append_amount (out, TRANSIT_TIME, time);
  append_ratio (out, BANDWIDTH, (double) bytes / MILLION, (double) time / MILLION);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Packet *) b)->bytes, ((const Packet *) a)->bytes);
}

/* The packets are sorted by size. */
static void
append_sizes (GString *out, const GArray *packets, AscendLink link)
{
  gint64 count = 0, time = 0;

  open_object (out, "Size Distribution");
  for (guint i = 0; i < packets->len; i++) {
    const Packet *packet = &g_array_index (packets, Packet, i);

    count += packet->link == link;
    time = add_capped (time, packet->link == link ? packet->time : 0);
    if (count == 0 || (i + 1 < packets->len && packet[1].bytes == packet->bytes))
      continue;
    begin_member (out);
    append_millionths (g_string_append_c (out, '"'), packet->bytes);
    profpipe_append_integer (g_string_append (out, packet->bytes != 0 ? "\":[" : ".0\":["), count);
    append_millionths (g_string_append_c (out, ','), time);
    g_string_append_c (out, ']');
    count = time = 0;
  }
  g_string_append_c (out, '}');
}

/* SDMA restates the links inside a server. */
static void
append_transport (GString *out, const GArray *packets, AscendLink link)
{
  gint64 bytes = 0, time = 0, count = 0, n_large = 0;

  for (guint i = 0; i < packets->len; i++) {
    const Packet *packet = &g_array_index (packets, Packet, i);

    if (link != ASCEND_LINK_SDMA
            ? packet->link != link
            : packet->link == ASCEND_LINK_RDMA || packet->link == ASCEND_LINK_LOCAL)
      continue;
    bytes = add_capped (bytes, packet->bytes);
    time = add_capped (time, packet->time);
    count += link != ASCEND_LINK_SDMA;
    n_large += packet->bytes > (link == ASCEND_LINK_RDMA ? LARGE_RDMA_PACKET : LARGE_PACKET);
  }
  open_object (out, link_names[link]);
  append_transit (out, bytes, time);
  append_ratio (out, "Large Packet Ratio", (double) n_large, (double) count);
  append_sizes (out, packets, link);
  g_string_append_c (out, '}');
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const Packet *first = a, *second = b;

  return first->source != second->source ? COMPARE (first->source, second->source)
                                         : COMPARE (first->destination, second->destination);
}

static void
append_links (GString *out, GArray *packets)
{
  gint64 bytes = 0, time = 0;

  g_array_sort (packets, compare_ends);
  g_string_append_c (out, '{');
  for (guint i = 0; i < packets->len; i++) {
    const Packet *packet = &g_array_index (packets, Packet, i);

    bytes = add_capped (bytes, packet->bytes);
    time = add_capped (time, packet->time);
    if (packet->source == PROFPIPE_NONE ||
        (i + 1 < packets->len && compare_ends (packet, packet + 1) == 0))
      continue;
    begin_member (out);
    profpipe_append_integer (g_string_append_c (out, '"'), packet->source);
    profpipe_append_integer (g_string_append_c (out, '-'), packet->destination);
    g_string_append (out, "\":{\"Transport Type\":");
    profpipe_append_json_string (out, link_names[packet->link], -1);
    append_transit (out, bytes, time);
    g_string_append_c (out, '}');
    bytes = time = 0;
  }
  g_string_append_c (out, '}');
}

char *
communication_analyse (const AscendExchanges *exchanges, guint32 place, GString *info,
                       GString *links)
{
  const AscendExchange *collective = &exchanges->collectives[place];

  if (collective->n_moves == 0)
    return NULL;

  const AscendMove *moves = exchanges->moves + collective->first_move;
  const AscendMove *end = moves + collective->n_moves;
  gboolean is_p2p = strcasestr (collective->name, "send") != NULL ||
                    strcasestr (collective->name, "receive") != NULL;
  g_autoptr (GArray) packets = g_array_new (FALSE, FALSE, sizeof (Packet));
  Analysis analysis = { .packets = packets };

  find_main_plane (&analysis, moves, end);
  for (const AscendMove *first = moves, *next = moves; first < end; first = next) {
    while (next < end && next->plane == first->plane)
      next++;
    walk_plane (&analysis, first, next, is_p2p ? 2 : 4);
  }
  append_times (g_string_append_c (info, '{'), &analysis);
  g_array_sort (packets, compare_sizes);
  open_object (info, BANDWIDTH_INFO);
  for (int link = 0; link < N_TRANSPORTS; link++)
    append_transport (info, packets, (AscendLink) link);
  g_string_append (info, "}}");
  append_links (links, packets);
  return g_strconcat (collective->name, "@", collective->group_id, NULL);
}
