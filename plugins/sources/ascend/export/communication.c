/* SPDX-License-Identifier: Apache-2.0 */
/* The communication layer: operators on a group's row, and their tasks on its planes' rows. */
#include "msprof.h"

#include <string.h>

#define NO_RANK 4294967295

/* The arguments that matter, found in one pass. */
typedef struct {
  gboolean is_task;
  gint64 source, destination, size, count;
  const char *link, *transport, *data_type;
  gsize link_length, transport_length, data_type_length;
} Details;

static gboolean
is (const char *text, gsize length, const char *quoted)
{
  return text != NULL && length == strlen (quoted) && memcmp (text, quoted, length) == 0;
}

static Details
read_details (ProfpipeSegment *segment, guint32 row)
{
  Details details = { .source = -1, .destination = -1, .size = -1, .count = -1 };
  gsize size = 0;
  const char *arguments = profpipe_segment_get_arguments (segment, row, &size);
  const char *key = NULL;
  const char *value = NULL;
  gsize position = 0;
  gsize key_length = 0;
  gsize length = 0;

  while ((value = profpipe_json_next (arguments, size, &position, &key, &key_length, &length)) !=
         NULL) {
    if (is (key, key_length, "\"task type\"")) {
      details.is_task = TRUE;
    } else if (is (key, key_length, "\"src rank\"")) {
      profpipe_json_get_decimal (value, length, 0, &details.source);
    } else if (is (key, key_length, "\"dst rank\"")) {
      profpipe_json_get_decimal (value, length, 0, &details.destination);
    } else if (is (key, key_length, "\"size(Byte)\"")) {
      profpipe_json_get_decimal (value, length, 0, &details.size);
    } else if (is (key, key_length, "\"count\"")) {
      profpipe_json_get_decimal (value, length, 0, &details.count);
    } else if (is (key, key_length, "\"link type\"")) {
      details.link = value;
      details.link_length = length;
    } else if (is (key, key_length, "\"transport type\"")) {
      details.transport = value;
      details.transport_length = length;
    } else if (is (key, key_length, "\"data_type\"")) {
      details.data_type = value;
      details.data_type_length = length;
    }
  }
  return details;
}

void
msprof_describe_transfer (ProfpipeSegment *segment, guint32 row, const AscendTransfer *transfer)
{
  gboolean is_wait = transfer->type != NULL && strstr (transfer->type, "Wait") != NULL;
  gint64 peer = transfer->destination_rank;

  if (!is_wait && transfer->bytes <= 0)
    return;
  profpipe_segment_set_role (segment, row, is_wait ? PROFPIPE_ROLE_WAIT : PROFPIPE_ROLE_TRANSFER);
  if (peer >= 0 && peer != NO_RANK && peer != transfer->source_rank)
    profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_PEER_RANK, peer);
  if (is_wait)
    return;

  gboolean has_link = transfer->link != NULL && !g_str_equal (transfer->link, "INVALID_TYPE");
  profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_BYTES, transfer->bytes);
  profpipe_segment_set_field (
      segment, row, PROFPIPE_FIELD_TRANSPORT,
      profpipe_segment_intern (segment, has_link ? transfer->link : transfer->transport, -1));
}

static void
describe_task (ProfpipeSegment *segment, guint32 row, const char *name, const Details *details)
{
  gboolean moves = details->size > 0;
  g_autofree char *link =
      moves ? profpipe_json_dup_text (details->link, details->link_length) : NULL;
  g_autofree char *transport =
      moves ? profpipe_json_dup_text (details->transport, details->transport_length) : NULL;

  msprof_describe_transfer (
      segment, row,
      &(AscendTransfer){ name, .transport = transport, .link = link, .source_rank = details->source,
                         .destination_rank = details->destination, .bytes = details->size });
}

/* Type names end in their width in bits: FP32, BFP16, INT8. */
static gint64
count_bytes (const Details *details)
{
  g_autofree char *type = profpipe_json_dup_text (details->data_type, details->data_type_length);
  guint64 bits =
      type != NULL ? g_ascii_strtoull (type + strcspn (type, "0123456789"), NULL, 10) : 0;

  return bits >= 8 && bits <= 128 && details->count >= 0 && details->count < G_MAXINT64 / 16
             ? details->count * (gint64) (bits / 8)
             : -1;
}

static void
describe_operator (ProfpipeSegment *segment, guint32 row, const char *name, const char *track_name,
                   guint32 place)
{
  gint64 sequence = place;
  g_autofree char *group = ascend_split_collective (name, &sequence);

  profpipe_segment_set_role (segment, row, PROFPIPE_ROLE_COMMUNICATION);
  profpipe_segment_set_text (segment, row, PROFPIPE_FIELD_GROUP, group != NULL ? group : track_name,
                             -1);
  profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_SEQUENCE, sequence);
}

void
msprof_describe_communication (ProfpipeSegment *segment, guint32 row, guint32 *counts)
{
  guint32 track =
      ((const guint32 *) profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK))[row];
  const char *name = profpipe_segment_get_string (
      segment,
      ((const guint32 *) profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME))[row]);
  const char *track_name = profpipe_segment_get_track (segment, track, NULL, NULL);
  Details details = read_details (segment, row);

  if (details.is_task || g_str_has_prefix (track_name, "Plane")) {
    describe_task (segment, row, name, &details);
    return;
  }
  describe_operator (segment, row, name, track_name, counts[track]++);

  gint64 bytes = count_bytes (&details);
  if (bytes >= 0)
    profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_BYTES, bytes);
}
