/* SPDX-License-Identifier: Apache-2.0 */
/* The arguments of events, as JSON. */
#include "arguments.h"

enum {
  SLOT_BITS = 10,
};

/* What a kernel's arguments are made from. */
typedef struct {
  gint64 grid[3], workgroup[3];
  gint64 stream, lds, scratch, vgprs, accum_vgprs, sgprs;
} Shape;

typedef struct {
  Shape shape;
  const ProfpipeForm *form; /* NULL while the slot is unused */
} Slot;

struct RocmArguments {
  GString *text; /* an object that is not yet closed, or empty */
  /* Few shapes make up most dispatches, and to write one takes as long as to read its record. */
  Slot recent[1 << SLOT_BITS];
};

RocmArguments *
rocm_arguments_new (void)
{
  RocmArguments *self = g_new0 (RocmArguments, 1);

  self->text = g_string_new (NULL);
  return self;
}

void
rocm_arguments_free (RocmArguments *self)
{
  g_string_free (self->text, TRUE);
  g_free (self);
}

static void
put_key (GString *out, const char *key)
{
  g_string_append (out, out->len == 0 ? "{\"" : ",\"");
  g_string_append (out, key);
  g_string_append (out, "\":");
}

void
rocm_arguments_put_number (RocmArguments *self, const char *key, gint64 value)
{
  if (value < 0)
    return;
  put_key (self->text, key);
  profpipe_append_integer (self->text, value);
}

void
rocm_arguments_put_text (RocmArguments *self, const char *key, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  put_key (self->text, key);
  profpipe_append_json_string (self->text, text, -1);
}

static void
put_size (RocmArguments *self, const char *key, const gint64 size[3])
{
  if (size[0] < 0 || size[1] < 0 || size[2] < 0) {
    rocm_arguments_put_number (self, key, size[0]);
    return;
  }
  put_key (self->text, key);
  for (int i = 0; i < 3; i++) {
    g_string_append_c (self->text, i == 0 ? '[' : ',');
    profpipe_append_integer (self->text, size[i]);
  }
  g_string_append_c (self->text, ']');
}

void
rocm_arguments_set_kernel (RocmArguments *self, ProfpipeSegment *segment, guint32 row,
                           const RocmKernel *kernel)
{
  const gint64 *grid = kernel->grid, *workgroup = kernel->workgroup;
  Shape shape = { { grid[0], grid[1], grid[2] },
                  { workgroup[0], workgroup[1], workgroup[2] },
                  kernel->stream,
                  kernel->lds,
                  kernel->scratch,
                  kernel->vgprs,
                  kernel->accum_vgprs,
                  kernel->sgprs };
  RocmKey key = { { grid[0], grid[1] ^ kernel->stream, kernel->name } };
  Slot *slot = &self->recent[rocm_key_hash (&key) >> (32 - SLOT_BITS)];

  if (slot->form != NULL && memcmp (&slot->shape, &shape, sizeof shape) == 0) {
    profpipe_segment_fill_form (segment, row, slot->form, NULL, 0);
    return;
  }
  put_size (self, "grid", shape.grid);
  put_size (self, "workgroup", shape.workgroup);
  rocm_arguments_put_number (self, "stream", shape.stream);
  rocm_arguments_put_number (self, "lds", shape.lds);
  rocm_arguments_put_number (self, "scratch", shape.scratch);
  rocm_arguments_put_number (self, "vgprs", shape.vgprs);
  rocm_arguments_put_number (self, "accum_vgprs", shape.accum_vgprs);
  rocm_arguments_put_number (self, "sgprs", shape.sgprs);
  if (self->text->len == 0)
    return;
  g_string_append_c (self->text, '}');
  *slot = (Slot){ shape, profpipe_segment_add_form (segment, self->text->str, self->text->len) };
  profpipe_segment_fill_form (segment, row, slot->form, NULL, 0);
  g_string_truncate (self->text, 0);
}

void
rocm_arguments_finish (RocmArguments *self, ProfpipeSegment *segment, guint32 row)
{
  if (self->text->len == 0)
    return;
  g_string_append_c (self->text, '}');
  profpipe_segment_set_arguments (segment, row, self->text->str, (gssize) self->text->len);
  g_string_truncate (self->text, 0);
}
