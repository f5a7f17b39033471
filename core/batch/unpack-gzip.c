/* SPDX-License-Identifier: Apache-2.0 */
/* libarchive's own gzip filter checks no checksum, and drops the last block before a cut. */
#include "batch/unpack-private.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>

#define BLOCK_SIZE (256 * 1024)

typedef struct {
  int file;
  GConverter *converter;
  gboolean between_members;
  gsize start, end;
  char packed[BLOCK_SIZE], plain[BLOCK_SIZE];
} Gzip;

static la_ssize_t
fail (struct archive *reader, const char *cause)
{
  archive_set_error (reader, EIO, "%s", cause);
  return ARCHIVE_FATAL;
}

static la_ssize_t
read_block (struct archive *reader, void *data, const void **block)
{
  Gzip *self = data;
  gsize used = 0, made = 0;

  while (made == 0) {
    g_autoptr (GError) error = NULL;

    if (self->start == self->end) {
      gssize count = read (self->file, self->packed, sizeof self->packed);

      if (count < 0)
        return fail (reader, g_strerror (errno));
      self->start = 0;
      self->end = count;
    }
    /* What follows the last member is padding. */
    if (self->between_members && (self->end == 0 || self->packed[self->start] == '\0'))
      return 0;

    GConverterResult result = g_converter_convert (
        self->converter, self->packed + self->start, self->end - self->start, self->plain,
        sizeof self->plain, G_CONVERTER_NO_FLAGS, &used, &made, &error);
    if (result == G_CONVERTER_ERROR)
      return fail (reader, self->end == 0 ? "the gzip data is cut short"
                                          : "the gzip data is corrupt, or its checksum is wrong");
    self->start += used;
    self->between_members = result == G_CONVERTER_FINISHED;
    if (self->between_members)
      g_converter_reset (self->converter);
  }
  *block = self->plain;
  return (la_ssize_t) made;
}

static int
close_gzip (struct archive *reader, void *data)
{
  Gzip *self = data;

  g_object_unref (self->converter);
  g_free (self);
  return ARCHIVE_OK;
}

int
profpipe_unpack_open (struct archive *reader, int file)
{
  guchar mark[2];

  if (pread (file, mark, sizeof mark, 0) != sizeof mark || mark[0] != 0x1f || mark[1] != 0x8b)
    return archive_read_open_fd (reader, file, BLOCK_SIZE);

  Gzip *self = g_new0 (Gzip, 1);
  self->file = file;
  self->converter = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  return archive_read_open (reader, self, NULL, read_block, close_gzip);
}
