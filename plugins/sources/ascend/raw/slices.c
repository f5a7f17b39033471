/* SPDX-License-Identifier: Apache-2.0 */
/* The slices of one kind are one stream of bytes, which may be cut anywhere. This finds its whole
 * records, and tells what is lost. */
#include "folder.h"

#include <string.h>

#define PROBED_RECORDS 8
#define PREFETCHED_BYTES 4096
#define VISITED_RECORDS 64
#define STARS_MAGIC 0x6BD3

typedef struct {
  ProfpipeInput *input;
  const char *data;
  gsize size;
  gboolean follows;  /* it continues the slice before, which is whole */
  gboolean is_late;  /* it is the first, and earlier ones were deleted */
  gboolean is_short; /* it is known to be cut, which has been reported */
} Slice;

typedef struct {
  RawFolder *folder;
  RawRecords *records;
  gsize size; /* 0 if it varies */
  int magic_offset;
  guint16 magic;
  RawVisitFunc visit; /* or NULL */
  gpointer data;
} Scanner;

static gint64
get_number (const char *path)
{
  return g_ascii_strtoll (strrchr (path, '_') + 1, NULL, 10);
}

/* The recorder notes a finished slice's size beside it. Returns -1 if it has not. */
static gint64
read_noted_size (const char *path)
{
  g_autofree char *note = g_strconcat (path, ".done", NULL);
  g_autoptr (GBytes) bytes = profpipe_peek_file (note, PROFPIPE_INPUT_TEXT, 256);
  const char *text = bytes != NULL ? strstr (g_bytes_get_data (bytes, NULL), "filesize:") : NULL;

  return text != NULL ? g_ascii_strtoll (text + strlen ("filesize:"), NULL, 10) : -1;
}

static gboolean
open_slice (RawFolder *folder, const char *path, Slice *slice)
{
  g_autoptr (GError) error = NULL;
  gint64 noted = read_noted_size (path);

  slice->input = profpipe_context_open_input (folder->context, path, PROFPIPE_INPUT_BINARY, &error);
  if (slice->input == NULL) {
    ascend_tell_loss (folder->context, path, error, "its records are lost");
    return FALSE;
  }
  g_ptr_array_add (folder->inputs, slice->input);
  slice->data = profpipe_input_get_data (slice->input, &slice->size);
  /* The recorder makes a slice when it has bytes for it. */
  slice->is_short = noted > (gint64) slice->size || (slice->size == 0 && noted < 0);
  if (slice->is_short && noted > 0)
    profpipe_input_report_damage (slice->input, slice->size,
                                  "the slice is cut short, since it was written with "
                                  "%" G_GINT64_FORMAT " bytes; its whole records are kept",
                                  noted);
  else if (slice->is_short)
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_DAMAGE, path,
                             "the slice is empty; its records are lost");
  return TRUE;
}

/* With a storage limit, the recorder deletes the oldest slices of what may age. */
static void
report_missing (const RawFolder *folder, const char *path, gint64 expected, gboolean may_age)
{
  if (expected == 0 && may_age)
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_GAP, path,
                             "the slices before this one are gone, as with a storage limit; "
                             "the results lack the start of the recording");
  else
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_DAMAGE, path,
                             "the slices before this one are missing, from number %" G_GINT64_FORMAT
                             " on; their records are lost",
                             expected);
}

static GArray *
open_series (RawFolder *folder, const char *age, const char *kind)
{
  g_autofree char *data = g_build_filename (folder->path, "data", NULL);
  g_autofree char *escaped = g_regex_escape_string (kind, -1);
  g_autofree char *pattern =
      g_strconcat (age, escaped, "(\\.\\d+)?" RAW_SLICE_PATTERN "(\\.done)?", NULL);
  g_auto (GStrv) paths = profpipe_list_folder (data, pattern);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (Slice));
  gboolean is_whole = FALSE;
  gint64 expected = 0;

  for (char **path = paths; *path != NULL; path++) {
    gint64 number = get_number (*path);
    Slice slice = { .follows = is_whole && number == expected,
                    .is_late = expected == 0 && number > 0 };

    if (number < expected && g_str_has_suffix (*path, ".done"))
      continue;
    if (number > expected)
      report_missing (folder, *path, expected, age[0] != 'u');
    expected = number + 1;
    is_whole = FALSE;
    if (g_str_has_suffix (*path, ".done")) {
      profpipe_context_report (
          folder->context, PROFPIPE_SEVERITY_DAMAGE, *path,
          "the slice that this file describes is missing; its records are lost");
    } else if (open_slice (folder, *path, &slice)) {
      is_whole = !slice.is_short;
      g_array_append_val (slices, slice);
    }
  }
  return slices;
}

static gboolean
has_magic (const Scanner *self, const Slice *slice, gsize offset)
{
  return self->magic_offset < 0 || (offset + 4 <= slice->size &&
                                    U16 (slice->data, offset + self->magic_offset) == self->magic);
}

/* The size of the record at `offset`, whose head must be there if sizes vary. */
static gsize
measure (const Scanner *self, const Slice *slice, gsize offset)
{
  if (self->size > 0)
    return self->size;
  return HEAD_SIZE + (offset + HEAD_SIZE <= slice->size ? HEAD_LENGTH (slice->data + offset) : 0);
}

/* Two bytes can match by chance, so what follows the record has to fit as well. */
static gboolean
begins_records (const Scanner *self, const Slice *slice, gsize offset)
{
  gsize next = offset + measure (self, slice, offset);

  return has_magic (self, slice, offset) && next <= slice->size &&
         (next + 4 > slice->size || has_magic (self, slice, next));
}

static gsize
skip_damage (const Scanner *self, const Slice *slice, gsize from)
{
  if (self->size > 0 && has_magic (self, slice, from + self->size) &&
      !(from == 0 && slice->is_late))
    return from + self->size;
  for (gsize offset = from + 1; offset < slice->size; offset++)
    if (has_magic (self, slice, offset) && ((self->size > 0 && (offset - from) % self->size == 0) ||
                                            begins_records (self, slice, offset)))
      return offset;
  return slice->size;
}

static void
keep (Scanner *self, const char *record)
{
  RawRecords *records = self->records;

  if (records->length % VISITED_RECORDS == 0 && self->visit != NULL) {
    self->visit (self->data, records);
    records->length = 0;
  }
  if (records->length % VISITED_RECORDS == 0)
    records->items = profpipe_storage_reserve (
        (gpointer) records->items, (gsize) records->length + VISITED_RECORDS, sizeof record);
  records->items[records->length++] = record;
}

/* Returns the offset of what is left at the end, which is less than a record. */
static gsize
scan (Scanner *self, const Slice *slice, gsize offset)
{
  while (offset + MAX (self->size, 4) <= slice->size) {
    __builtin_prefetch (slice->data + MIN (offset + PREFETCHED_BYTES, slice->size));
    if (self->visit != NULL)
      __builtin_prefetch (slice->data +
                          MIN (offset + PREFETCHED_BYTES + self->size / 2, slice->size));
    if (!has_magic (self, slice, offset)) {
      gsize next = skip_damage (self, slice, offset);
      if (!(offset == 0 && slice->is_late && next < self->size))
        profpipe_input_report_damage (slice->input, offset,
                                      "%" G_GSIZE_FORMAT " bytes hold no record and are left out",
                                      next - offset);
      offset = next;
      continue;
    }

    gsize size = measure (self, slice, offset);
    if (size > slice->size - offset || self->records->length >= RAW_MOST_RECORDS)
      break;
    keep (self, slice->data + offset);
    offset += size;
  }
  return offset;
}

/* Joins the record that begins at `offset` of one slice and ends in the next. Returns how many
 * bytes of the next it takes, or 0 if that does not continue it. */
static gsize
join (Scanner *self, const Slice *slice, gsize offset, const Slice *next)
{
  gsize kept = slice->size - offset;
  gsize taken = MIN (next->size, self->size > 0 ? self->size : G_MAXUINT16);
  g_autofree char *bytes = g_malloc (kept + taken);
  Slice joined = { .data = bytes, .size = kept + taken };

  memcpy (bytes, slice->data + offset, kept);
  memcpy (bytes + kept, next->data, taken);

  gsize size = measure (self, &joined, 0);
  if (!next->follows || size <= kept || size > joined.size || !has_magic (self, &joined, 0) ||
      (size - kept + 4 <= next->size && !has_magic (self, next, size - kept)))
    return 0;
  keep (self, bytes);
  g_ptr_array_add (self->folder->copies, g_steal_pointer (&bytes));
  return size - kept;
}

/* The vendor's readers ask for no magic number in some kinds, so a recorder may leave it out. */
static gboolean
shows_magic (const Scanner *self, const Slice *first)
{
  for (gsize offset = 0; offset < MIN (first->size, PROBED_RECORDS * self->size); offset++)
    if (offset % self->size == 0 ? has_magic (self, first, offset)
                                 : first->is_late && begins_records (self, first, offset))
      return TRUE;
  return FALSE;
}

/* Without a magic number, the zeros that a crash leaves at a file's end would pass for records. */
static void
drop_zeroed_records (Scanner *self, const Slice *last)
{
  RawRecords *records = self->records;
  gsize zeros = 0;

  while (zeros < last->size && last->data[last->size - 1 - zeros] == 0)
    zeros++;
  if (self->size == 0 || zeros < self->size || last->is_short)
    return;
  records->length -= MIN (records->length, zeros / self->size);
  profpipe_input_report_damage (last->input, last->size - zeros,
                                "the slice ends in %" G_GSIZE_FORMAT
                                " zero bytes, as after a crash; they are left out",
                                zeros);
}

static void
load_series (Scanner self, const char *age, const char *kind, gboolean magic_is_optional)
{
  g_autoptr (GArray) slices = open_series (self.folder, age, kind);
  gboolean is_bare = self.magic_offset < 0;
  gsize offset = 0;

  for (guint i = 0; i < slices->len; i++) {
    const Slice *slice = &g_array_index (slices, Slice, i);

    if (i == 0 && magic_is_optional && !shows_magic (&self, slice))
      self.magic_offset = -1;

    gsize rest = scan (&self, slice, offset);
    offset = rest < slice->size && i + 1 < slices->len ? join (&self, slice, rest, slice + 1) : 0;
    if (rest < slice->size && offset == 0 && !slice->is_short)
      profpipe_input_report_damage (slice->input, rest,
                                    "the slice ends within a record, whose %" G_GSIZE_FORMAT
                                    " bytes are left out; the whole records are kept",
                                    slice->size - rest);
    else if (is_bare && rest == slice->size)
      drop_zeroed_records (&self, slice);
  }
}

RawRecords
raw_folder_load (RawFolder *self, const char *kind, gsize size, RawMagic magic)
{
  const guint16 values[] = { [RAW_MAGIC_HOST] = 0x5A5A,
                             [RAW_MAGIC_STARS] = STARS_MAGIC,
                             [RAW_MAGIC_HWTS] = STARS_MAGIC,
                             [RAW_MAGIC_SIZE] = (guint16) size };
  RawRecords records = { 0 };
  Scanner scanner = { self, &records, size, magic == RAW_MAGIC_HOST ? 0 : 2,
                      .magic = values[magic] };

  if (magic == RAW_MAGIC_NONE)
    scanner.magic_offset = -1;
  if (self->device < 0)
    load_series (scanner, "unaging\\.", kind, FALSE);
  records.n_lasting = records.length;
  load_series (scanner, self->device < 0 ? "aging\\." : "", kind, magic >= RAW_MAGIC_HWTS);
  return records;
}

void
raw_folder_visit (RawFolder *self, const char *kind, gsize size, RawVisitFunc visit, gpointer data)
{
  g_auto (RawRecords) records = { 0 };

  load_series ((Scanner){ self, &records, size, 2, STARS_MAGIC, visit, data }, "", kind, FALSE);
  visit (data, &records);
}

static void
drop_unfinished_line (GString *text, const Slice *slice)
{
  gsize length = text->len;

  while (length > 0 && text->str[length - 1] != '\n')
    length--;
  if (length < text->len && !slice->is_short) {
    /* A last line that was noted as written is whole without its line end. */
    if (read_noted_size (profpipe_input_get_path (slice->input)) == (gint64) slice->size) {
      g_string_append_c (text, '\n');
      return;
    }
    profpipe_input_report_damage (slice->input, slice->size,
                                  "the slice ends within a line, which is left out");
  }
  g_string_truncate (text, length);
}

GString *
raw_folder_load_text (RawFolder *self, const char *kind)
{
  const char *const ages[] = { self->device < 0 ? "unaging\\." : "", "aging\\." };
  GString *text = g_string_new (NULL);

  for (gsize age = 0; age < G_N_ELEMENTS (ages); age++) {
    g_autoptr (GArray) slices = open_series (self, ages[age], kind);

    for (guint i = 0; i < slices->len; i++) {
      const Slice *slice = &g_array_index (slices, Slice, i);

      g_string_append_len (text, slice->data, (gssize) slice->size);
      if (i + 1 == slices->len || !slice[1].follows)
        drop_unfinished_line (text, slice);
    }
  }
  return text;
}
