/* SPDX-License-Identifier: Apache-2.0 */
/* torch.op_range: torch_npu's operators, and the flows from forward to backward ones. */
#include "builder.h"
#include "capture/layers.h"
#include "records.h"

typedef struct {
  AscendLayout base;
  guint16 types, shapes, stack, modules, extra;
} Layout;

/* The tags were renumbered in 6.0.0, which came after 6.0.rc3. */
static const Layout layouts[] = {
  { { 58, 2 }, 3, 4, 8, 9, 10 },
  { { 58, 3 }, 4, 5, 8, 9, 10 },
  { { 57, 3 }, 4, 5, 6, 7, 8 },
};

/* The latest-starting forward and backward operator of one sequence number. */
typedef struct {
  gint64 sequence;
  guint32 rows[2];
} Pair;

static void
append_field (GString *out, const AscendRecords *records, guint tag, const char *key,
              const char *separator)
{
  gsize length = 0;
  const char *text = ascend_records_get_field (records, tag, &length);

  /* torch_npu keeps a field that was recorded without a value. */
  if (length == 0 && separator != NULL && (records->present >> tag & 1) != 0)
    g_string_append_printf (out, ",\"%s\":\"\"", key);
  append_text_argument (out, key, text, length, ';', separator);
}

static void
make_arguments (GString *out, const Layout *layout, const AscendRecords *records)
{
  begin_operator_arguments (out, (gint64) ascend_records_get_u64 (records, 16),
                            ascend_records_get_u64 (records, 48));
  append_field (out, records, layout->shapes, "Input Dims", ";\r\n");
  append_field (out, records, layout->types, "Input type", ";\r\n");
  append_field (out, records, layout->stack, "Call stack", ";\r\n");
  append_field (out, records, layout->modules, "Module Hierarchy", NULL);
  append_field (out, records, layout->extra, "flops", NULL);
  g_string_append_c (out, '}');
}

struct _TorchPairs {
  GPtrArray *pairs;
  GHashTable *by_sequence;
};

TorchPairs *
torch_pairs_new (void)
{
  TorchPairs *self = g_new (TorchPairs, 1);

  *self = (TorchPairs){ g_ptr_array_new_with_free_func (g_free),
                        g_hash_table_new (g_int64_hash, g_int64_equal) };
  return self;
}

void
torch_pairs_add (TorchPairs *self, ProfpipeSegment *segment, guint32 row, gint64 sequence,
                 gboolean is_backward)
{
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);

  if (sequence < 0 || row == PROFPIPE_NONE)
    return;

  Pair *pair = g_hash_table_lookup (self->by_sequence, &sequence);
  if (pair == NULL) {
    pair = g_new (Pair, 1);
    *pair = (Pair){ sequence, { PROFPIPE_NONE, PROFPIPE_NONE } };
    g_ptr_array_add (self->pairs, pair);
    g_hash_table_insert (self->by_sequence, &pair->sequence, pair);
  }
  if (pair->rows[is_backward] == PROFPIPE_NONE || starts[row] >= starts[pair->rows[is_backward]])
    pair->rows[is_backward] = row;
}

ProfpipeLinks *
torch_pairs_finish (TorchPairs *self, ProfpipeSegment *segment)
{
  g_autoptr (GPtrArray) pairs = self->pairs;
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_OTHER, segment, segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);

  profpipe_links_set_flow (links, "fwdbwd", "fwdbwd");
  for (guint i = 0; i < pairs->len; i++) {
    const guint32 *rows = ((const Pair *) pairs->pdata[i])->rows;
    if (rows[0] != PROFPIPE_NONE && rows[1] != PROFPIPE_NONE && tracks[rows[0]] != tracks[rows[1]])
      profpipe_links_add (links, rows[0], rows[1], starts[rows[0]]);
  }
  g_hash_table_unref (self->by_sequence);
  g_free (self);
  return links;
}

void
read_torch_operators (Builder *builder, ProfpipeInput *input)
{
  const Layout *layout = ASCEND_RECORDS_DETECT (input, layouts);
  if (layout == NULL)
    return;

  g_autoptr (GString) arguments = g_string_new (NULL);
  TorchPairs *pairs = torch_pairs_new ();
  AscendRecords records = { .input = input, .fixed_size = layout->base.fixed_size };
  guint32 category = profpipe_segment_intern (builder->segment, "cpu_op", -1);

  for (gsize count = 0; ascend_records_next (&records) &&
                        builder_continue (builder, (Place){ input, records.offset }, count);
       count++) {
    gsize length = 0;
    const char *text = ascend_records_get_field (&records, layout->base.name_tag, &length);
    guint32 name = profpipe_segment_intern (builder->segment, text, (gssize) length);

    builder_set_process (builder, ascend_records_get_u64 (&records, 24),
                         ascend_layer_get_name (ASCEND_LAYER_TORCH), 0);
    guint32 track = builder_get_thread (builder, ascend_records_get_u64 (&records, 32))->track;
    guint32 row = builder_add_event (
        builder, (Place){ input, records.offset }, PROFPIPE_KIND_SLICE,
        builder_get_role (builder, name, ascend_role_of_torch_operator), track, name,
        ascend_records_get_u64 (&records, 0), ascend_records_get_u64 (&records, 8));
    profpipe_segment_set_category (builder->segment, row, category);
    make_arguments (arguments, layout, &records);
    profpipe_segment_set_arguments (builder->segment, row, arguments->str, (gssize) arguments->len);
    torch_pairs_add (pairs, builder->segment, row, (gint64) ascend_records_get_u64 (&records, 16),
                     ascend_records_get_u64 (&records, 48) != 0);
  }
  g_ptr_array_add (builder->links, torch_pairs_finish (pairs, builder->segment));
}
