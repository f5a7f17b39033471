/* SPDX-License-Identifier: Apache-2.0 */
/* AQL packets as rows of a table, and as moments on the timeline. */
#include "packet-table.h"

#include "packet.h"
#include "readers/row.h"
#include "status.h"

enum {
  SLOT_NANOSECONDS = 1000, /* the spacing of packets that have no time */
};

/* clang-format off */
enum { TYPE_COLUMN = 1, FIRST_ARGUMENT_COLUMN = 4 };
static const char *const first_columns[] = {
  "Index", "Type", "Kernel_Name", "Valid", "Problem", "Status", "Status_Code", "Vendor_Format",
  "Line", "Time_Ns", "Queue", "Slot", "Header", "Barrier", "Acquire_Scope", "Release_Scope", NULL };
/* clang-format on */

static gboolean
begins_column (const RocmField *field)
{
  return field == rocm_packet_fields || strcmp (field->column, field[-1].column) != 0;
}

/* A size has a column for each axis; any other array shares one. */
static guint
count_columns (const RocmField *field)
{
  return field->count == 3 ? 3 : 1;
}

static ProfpipeTable *
begin_table (void)
{
  g_autoptr (GPtrArray) columns = rocm_row_new ();

  for (const char *const *column = first_columns; *column != NULL; column++)
    rocm_row_put_text (columns, *column);
  for (const RocmField *field = rocm_packet_fields; field->column != NULL; field++)
    for (guint i = 0; begins_column (field) && i < count_columns (field); i++)
      g_ptr_array_add (columns, count_columns (field) == 1
                                    ? g_strdup (field->column)
                                    : g_strdup_printf ("%s_%c", field->column, "XYZ"[i]));
  return profpipe_table_new ("aql_packets", (const char *const *) columns->pdata);
}

static void
append_value (GString *out, const RocmField *field, const char *bytes, guint index)
{
  guint64 value = profpipe_read_le (bytes + field->offset + index * field->size, field->size);

  if (field->bits > 0)
    value &= ((guint64) 1 << field->bits) - 1;
  if (field->style == ROCM_FIELD_ADDRESS)
    g_string_append_printf (out, "0x%" G_GINT64_MODIFIER "x", value);
  else if (field->style == ROCM_FIELD_SIGNED)
    profpipe_append_integer (out, (gint64) value);
  else if (field->style == ROCM_FIELD_CONDITION && value < G_N_ELEMENTS (rocm_packet_conditions))
    g_string_append (out, rocm_packet_conditions[value]);
  else
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, value);
}

static void
put_body (GPtrArray *row, const RocmPacket *packet)
{
  guint kind = 1U << rocm_packet_get_kind (packet->bytes);

  for (const RocmField *field = rocm_packet_fields; field->column != NULL; field++) {
    guint n_columns = count_columns (field);

    for (guint i = 0; begins_column (field) && i < n_columns; i++)
      rocm_row_put_text (row, NULL);
    if ((field->kinds & kind) == 0 || (packet->lacks_setup && field == rocm_packet_fields))
      continue;

    for (guint i = 0; i < field->count; i++) {
      gpointer *cell = &row->pdata[row->len - n_columns + i % n_columns];
      GString *text = g_string_new (*cell);

      if (text->len > 0)
        g_string_append_c (text, ' ');
      append_value (text, field, packet->bytes, i);
      g_free (*cell);
      *cell = g_string_free (text, FALSE);
    }
  }
}

static void
put_hexadecimal (GPtrArray *row, guint64 value, gboolean is_known)
{
  g_ptr_array_add (row,
                   is_known ? g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", value) : g_strdup (""));
}

static void
put_packet (GPtrArray *row, const RocmPacket *packet, guint index, const char *kernel_name)
{
  static const char *const scopes[] = { "NONE", "AGENT", "SYSTEM", "3" };
  RocmPacketKind kind = rocm_packet_get_kind (packet->bytes);
  const char *problem = rocm_packet_find_problem (packet);
  guint header = (guint) profpipe_read_le (packet->bytes, 2);

  rocm_row_put_count (row, index);
  rocm_row_put_text (row, rocm_packet_kind_get_type (kind));
  rocm_row_put_text (row, kernel_name);
  rocm_row_put_text (row, problem == NULL ? "true" : "false");
  rocm_row_put_text (row, problem);
  rocm_row_put_text (row, rocm_status_get_name (packet->status));
  put_hexadecimal (row, (guint64) packet->status, packet->status >= 0);
  rocm_row_put_text (row, rocm_packet_kind_get_format (kind));
  rocm_row_put_count (row, packet->line);
  rocm_row_put_count (row, packet->time);
  put_hexadecimal (row, packet->queue, packet->queue != 0);
  rocm_row_put_count (row, packet->slot);
  put_hexadecimal (row, header, TRUE);
  rocm_row_put_count (row, header >> 8 & 1);
  rocm_row_put_text (row, scopes[header >> 9 & 3]);
  rocm_row_put_text (row, scopes[header >> 11 & 3]);
  put_body (row, packet);
}

static guint32
find_track (ProfpipeSegment *segment, GHashTable *tracks, const RocmPacket *packet)
{
  RocmKey key = { { packet->process, (gint64) packet->queue, packet->time >= 0 } };
  gpointer known;

  if (g_hash_table_lookup_extended (tracks, &key, NULL, &known))
    return GPOINTER_TO_UINT (known);

  /* The process id is above any that Linux gives. */
  guint32 process = profpipe_segment_add_process (segment, "9999999", "AQL packets");
  g_autofree char *id = g_strdup_printf ("%u", g_hash_table_size (tracks) + 1);
  g_autofree char *queue = packet->queue != 0
                               ? g_strdup_printf ("Queue 0x%" G_GINT64_MODIFIER "x", packet->queue)
                               : g_strdup ("Queue");
  g_autofree char *name = g_strconcat (queue, packet->time < 0 ? " (order only)" : "", NULL);
  guint32 track = profpipe_segment_add_track (segment, process, id, name);

  rocm_key_table_insert (tracks, &key, GUINT_TO_POINTER (track));
  return track;
}

/* A packet tells when the host wrote it, never when or how long the GPU ran it. So it is a moment
 * on the host, which no analysis takes for a kernel. */
static void
add_moment (RocmRecording *recording, guint32 track, const RocmPacket *packet, guint index,
            const char *const *columns, GPtrArray *row)
{
  const char *format = rocm_packet_kind_get_format (rocm_packet_get_kind (packet->bytes));
  const char *type = format != NULL ? format : row->pdata[TYPE_COLUMN];
  guint32 event = profpipe_segment_add_event (
      recording->segment, PROFPIPE_KIND_INSTANT, PROFPIPE_ROLE_OTHER, track,
      packet->kernel_name != 0 ? packet->kernel_name : rocm_recording_intern (recording, type),
      packet->time >= 0 ? packet->time : (gint64) index * SLOT_NANOSECONDS, 0);
  g_autoptr (GString) arguments = g_string_new (NULL);

  g_string_append_printf (arguments, "{\"Index\":%u,\"Type\":\"%s\"", index,
                          (const char *) row->pdata[TYPE_COLUMN]);
  for (guint i = FIRST_ARGUMENT_COLUMN; i < row->len; i++) {
    if (*(const char *) row->pdata[i] == '\0')
      continue;
    g_string_append_printf (arguments, ",\"%s\":", columns[i]);
    profpipe_append_json_string (arguments, row->pdata[i], -1);
  }
  g_string_append_c (arguments, '}');
  profpipe_segment_set_arguments (recording->segment, event, arguments->str, -1);
  profpipe_segment_set_category (recording->segment, event,
                                 rocm_recording_intern (recording, "aql"));
}

static void
name_kernel (RocmRecording *recording, RocmPacket *packet)
{
  gint64 object = (gint64) profpipe_read_le (packet->bytes + ROCM_KERNEL_OBJECT_OFFSET, 8);

  if (packet->kernel_name == 0 && rocm_packet_is_dispatch (packet->bytes))
    packet->kernel_name = rocm_key_list_get (&recording->kernel_names, object, 0);
}

void
rocm_add_packets (RocmRecording *recording)
{
  g_autoptr (ProfpipeTable) table = begin_table ();
  g_autoptr (GHashTable) tracks = rocm_key_table_new (NULL);
  g_autoptr (GPtrArray) row = rocm_row_new ();
  ProfpipeContext *context = recording->context;
  guint n_nameless = 0;

  for (guint i = 0; i < recording->n_packets; i++) {
    RocmPacket *packet = &recording->packets[i];
    const char *problem = rocm_packet_find_problem (packet);

    name_kernel (recording, packet);
    n_nameless += packet->kernel_name == 0 && rocm_packet_is_dispatch (packet->bytes);
    put_packet (row, packet, i,
                profpipe_segment_get_string (recording->segment, packet->kernel_name));
    if (!rocm_packet_is_vacant (packet->bytes)) {
      add_moment (recording, find_track (recording->segment, tracks, packet), packet, i,
                  profpipe_table_get_columns (table), row);
      if (problem != NULL)
        profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                                 "packet %u is invalid: %s (0x%x): %s", i,
                                 rocm_status_get_name (ROCM_STATUS_INVALID_PACKET_FORMAT),
                                 ROCM_STATUS_INVALID_PACKET_FORMAT, problem);
    }
    rocm_row_finish (row, table);
  }

  if (n_nameless > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%u dispatch packets have no kernel name; "
                             "--set rocm.kernel-names=FILE gives them from a log or a list",
                             n_nameless);
  profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                           "AQL packets have no GPU times, so they count in no kernel statistics");
  profpipe_context_add (context, ROCM_PRODUCT_PACKETS, table);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
}
