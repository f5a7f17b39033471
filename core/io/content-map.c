/* SPDX-License-Identifier: Apache-2.0 */

/* Files and scratch files as padded memory. */

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/content-private.h"
#include "io/scratch-file-private.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void) (address), (void) (size))
#define ASAN_UNPOISON_MEMORY_REGION ASAN_POISON_MEMORY_REGION
#endif

typedef struct {
  char *address;
  gsize length;
} Mapping;

/* The rest of the last page. ASan does not know by itself that a reader must stay out of it. */
static gsize
get_slack (const Mapping *mapping)
{
  return -mapping->length % (gsize) sysconf (_SC_PAGESIZE);
}

static void
unmap (gpointer data)
{
  Mapping *mapping = data;
  ASAN_UNPOISON_MEMORY_REGION (mapping->address + mapping->length, get_slack (mapping));
  munmap (mapping->address, mapping->length);
  g_free (mapping);
}

static gpointer
fail (GError **error, const char *action)
{
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "cannot %s: %s", action,
               g_strerror (errno));
  return NULL;
}

static gboolean
read_tail (int descriptor, char *address, gsize offset, gsize *size)
{
  while (offset < *size) {
    gssize got = pread (descriptor, address + offset, *size - offset, (off_t) offset);
    if (got < 0 && errno != EINTR)
      return FALSE;
    if (got == 0)
      *size = offset;
    offset += (gsize) MAX (got, 0);
  }
  return TRUE;
}

/* The file's whole pages are mapped over zeroed ones, and its last part is read. So the padding
 * stays zero even while another program appends to the file. */
GBytes *
profpipe_content_map_descriptor (int descriptor, gsize size, GError **error)
{
  gsize whole = size - size % (gsize) sysconf (_SC_PAGESIZE);
  Mapping mapping = { .length = size + PROFPIPE_INPUT_PADDING };

  mapping.address = mmap (NULL, mapping.length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping.address == MAP_FAILED)
    return fail (error, "map the file into memory");

  /* Some file systems cannot map; there the whole file is read. */
  if (whole > 0 && mmap (mapping.address, whole, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor,
                         0) == MAP_FAILED)
    whole = 0;
  if (mprotect (mapping.address + whole, mapping.length - whole, PROT_READ | PROT_WRITE) != 0 ||
      !read_tail (descriptor, mapping.address, whole, &size)) {
    fail (error, "read the file");
    munmap (mapping.address, mapping.length);
    return NULL;
  }
  ASAN_POISON_MEMORY_REGION (mapping.address + mapping.length, get_slack (&mapping));
  return g_bytes_new_with_free_func (mapping.address, size, unmap,
                                     g_memdup2 (&mapping, sizeof mapping));
}

static gboolean
check_regular (const struct stat *status, GError **error)
{
  if (!S_ISREG (status->st_mode))
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                         S_ISDIR (status->st_mode)
                             ? "this is a folder, not a file"
                             : "this is a pipe or a device; save its content as a file first");
  return S_ISREG (status->st_mode);
}

GBytes *
profpipe_content_map_path (const char *path, GError **error)
{
  struct stat status;

  /* Merely opening a pipe or a device can block, or disturb its other end. */
  if (stat (path, &status) != 0)
    return fail (error, "open the file");
  if (!check_regular (&status, error))
    return NULL;
  int descriptor = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0)
    return fail (error, "open the file");

  GBytes *bytes = NULL;
  if (fstat (descriptor, &status) != 0)
    fail (error, "open the file");
  else if (check_regular (&status, error))
    bytes = profpipe_content_map_descriptor (descriptor, (gsize) status.st_size, error);
  close (descriptor);
  return bytes;
}

GBytes *
profpipe_content_copy (const char *data, gsize size)
{
  char *copy = g_malloc (size + PROFPIPE_INPUT_PADDING);
  if (size > 0)
    memcpy (copy, data, size);
  memset (copy + size, 0, PROFPIPE_INPUT_PADDING);
  return g_bytes_new_take (copy, size);
}

void
profpipe_spill_init (ProfpipeSpill *self)
{
  *self = (ProfpipeSpill){ .buffer = g_string_new (NULL), .descriptor = -1 };
}

void
profpipe_spill_clear (ProfpipeSpill *self)
{
  g_string_free (self->buffer, TRUE);
  if (self->descriptor >= 0)
    close (self->descriptor);
}

static gboolean
flush (ProfpipeSpill *self, GError **error)
{
  if (self->descriptor < 0)
    self->descriptor = profpipe_scratch_file_open ();
  if (self->descriptor < 0 ||
      !profpipe_scratch_file_write (self->descriptor, self->buffer->str, self->buffer->len,
                                    self->size - self->buffer->len)) {
    fail (error, "write its unpacked copy (" PROFPIPE_SCRATCH_ADVICE ")");
    return FALSE;
  }
  g_string_truncate (self->buffer, 0);
  return TRUE;
}

gboolean
profpipe_spill_write (ProfpipeSpill *self, const char *data, gsize size, GError **error)
{
  g_string_append_len (self->buffer, data, (gssize) size);
  self->size += size;
  return self->buffer->len < PROFPIPE_SPILL_BUFFER || flush (self, error);
}

GBytes *
profpipe_spill_finish (ProfpipeSpill *self, GError **error)
{
  if (self->descriptor < 0)
    return profpipe_content_copy (self->buffer->str, self->buffer->len);
  return flush (self, error) ? profpipe_content_map_descriptor (self->descriptor, self->size, error)
                             : NULL;
}
