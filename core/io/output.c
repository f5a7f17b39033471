/* SPDX-License-Identifier: Apache-2.0 */
#include "io/output-private.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/checksum-private.h"
#include "io/relay-private.h"
#include "io/turns-private.h"
#include "io/write-behind-private.h"

enum {
  /* Writes begin and end at multiples of this, which the page cache takes in larger pieces. */
  BUFFER_SIZE = 64 * 1024,
  LEAST_RESERVATION = 1 << 20,
  MOST_RESERVATION = 16 << 20,
  /* A batch of trace events then stays in the cache between formatting and writing. */
  BATCH_ITEMS = 1024,
  /* Writing is serial, so more threads would only hold more batches in memory. */
  MOST_THREADS = 8,
  /* With a batch in reserve, the thread that writes need not wait for another to wake. */
  BATCHES_PER_THREAD = 2,
  /* A smaller result stays in the page cache, for the viewer that opens it next. */
  LARGE_LIST = 256 << 20,
  LEAST_SAMPLE = 16 << 20,
  FILE_MODE = 0640,
};

struct _ProfpipeOutput {
  GObject parent_instance;

  char *folder;
  char *name;
  ProfpipeReporter *reporter;
  GString *buffer;
  int fd;
  int failure; /* atomic: the first errno */
  gboolean finished;
  guint64 size;
  ProfpipeChecksum checksum;
  gboolean is_shared; /* its path is known, so it may be written past the checksum */
  gboolean reserves;
  guint64 reserved; /* the end of the blocks that were taken ahead */
  gboolean stays_in_memory;
  ProfpipeWriteBehind *behind; /* of a large file that is written as items */

  GMutex naming;
  char *temporary;  /* NULL while the file has no name at all */
  gboolean settled; /* committed or discarded */
};

G_DEFINE_FINAL_TYPE (ProfpipeOutput, profpipe_output, G_TYPE_OBJECT)

static void
profpipe_output_finalize (GObject *object)
{
  ProfpipeOutput *self = PROFPIPE_OUTPUT (object);

  profpipe_output_discard (self);
  g_clear_pointer (&self->behind, profpipe_write_behind_end);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->folder);
  g_free (self->name);
  g_free (self->temporary);
  g_string_free (self->buffer, TRUE);
  g_clear_object (&self->reporter);
  g_mutex_clear (&self->naming);
  G_OBJECT_CLASS (profpipe_output_parent_class)->finalize (object);
}

static void
profpipe_output_class_init (ProfpipeOutputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_output_finalize;
}

static void
profpipe_output_init (ProfpipeOutput *self)
{
  self->fd = -1;
  self->buffer = g_string_new (NULL);
  g_mutex_init (&self->naming);
}

static void
fail (ProfpipeOutput *self, int code)
{
  g_atomic_int_compare_and_exchange (&self->failure, 0, code);
}

static gboolean
check (ProfpipeOutput *self, GError **error)
{
  int code = g_atomic_int_get (&self->failure);

  if (code == 0)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR,
               code == ECANCELED ? PROFPIPE_ERROR_CANCELLED : PROFPIPE_ERROR_IO,
               "%s/%s: cannot write: %s", self->folder, self->name, g_strerror (code));
  return FALSE;
}

/* Gives the file a hidden name, making the file first if there is none. */
static void
ensure_temporary_name (ProfpipeOutput *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->naming);
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *path = g_strconcat (self->folder, "/", PROFPIPE_TEMPORARY_PREFIX, unique, NULL);
  g_autofree char *nameless = g_strdup_printf ("/proc/self/fd/%d", self->fd);
  int result;

  if (self->settled || self->temporary != NULL)
    return;
  if (self->fd >= 0)
    result = linkat (AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
  else
    result = self->fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
  if (result < 0)
    fail (self, errno);
  else
    self->temporary = g_steal_pointer (&path);
}

ProfpipeOutput *
profpipe_output_new (const char *folder, const char *name, ProfpipeReporter *reporter,
                     GError **error)
{
  g_autoptr (ProfpipeOutput) self = g_object_new (PROFPIPE_TYPE_OUTPUT, NULL);

  if (name[0] == '\0' || name[0] == '.' || strpbrk (name, "/\n") != NULL ||
      !g_utf8_validate (name, -1, NULL)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "'%s' is not a plain, visible file name in the result folder", name);
    return NULL;
  }
  self->folder = g_strdup (folder);
  self->name = g_strdup (name);
  self->reporter =
      reporter != NULL ? g_object_ref (reporter) : profpipe_reporter_new (NULL, NULL, 1, NULL);

  /* A nameless file vanishes with a killed process. Naming it later takes /proc. */
  if (access ("/proc/self/fd", X_OK) == 0)
    self->fd = open (folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, FILE_MODE);
  if (self->fd < 0)
    ensure_temporary_name (self);

  struct statfs disk;
  self->reserves =
      self->fd >= 0 && fstatfs (self->fd, &disk) == 0 && disk.f_type == EXT4_SUPER_MAGIC;
  return check (self, error) ? g_steal_pointer (&self) : NULL;
}

const char *
profpipe_output_get_name (ProfpipeOutput *self)
{
  return self->name;
}

/* Without blocks, ext4 accounts for each page by itself, which takes a quarter of a write's time.
 */
static void
reserve_blocks (ProfpipeOutput *self, gsize size)
{
  guint64 ahead = MIN (self->size / 4, MOST_RESERVATION);

  if (!self->reserves || self->size + size <= self->reserved || ahead < LEAST_RESERVATION)
    return;
  self->reserved = self->size + size + ahead;
  self->reserves =
      fallocate (self->fd, FALLOC_FL_KEEP_SIZE, (off_t) self->size, (off_t) (size + ahead)) == 0;
}

/* Writes what the buffer holds, and `data` after it. */
static void
write_through (ProfpipeOutput *self, const char *data, gsize size)
{
  struct iovec parts[] = { { self->buffer->str, self->buffer->len }, { (char *) data, size } };

  reserve_blocks (self, self->buffer->len + size);
  while (parts[0].iov_len + parts[1].iov_len > 0 && g_atomic_int_get (&self->failure) == 0) {
    gssize written = writev (self->fd, parts, G_N_ELEMENTS (parts));

    if (written == 0 || (written < 0 && errno != EINTR))
      fail (self, written == 0 ? ENOSPC : errno);
    for (struct iovec *part = parts; written > 0 && part < parts + G_N_ELEMENTS (parts); part++) {
      gsize done = MIN ((gsize) written, part->iov_len);

      *part = (struct iovec){ (char *) part->iov_base + done, part->iov_len - done };
      written -= (gssize) done;
      self->size += done;
    }
  }
  g_string_truncate (self->buffer, 0);
}

/* Takes text that the checksum has seen. */
static void
append_summed (ProfpipeOutput *self, const char *data, gsize size)
{
  if (self->buffer->len + size < BUFFER_SIZE) {
    g_string_append_len (self->buffer, data, (gssize) size);
    return;
  }

  gsize tail = (self->buffer->len + size) % BUFFER_SIZE;
  write_through (self, data, size - tail);
  g_string_append_len (self->buffer, data + size - tail, (gssize) tail);
}

void
profpipe_output_write (ProfpipeOutput *self, const char *data, gsize size)
{
  g_return_if_fail (PROFPIPE_IS_OUTPUT (self));
  g_return_if_fail (data != NULL || size == 0);

  if (size == 0)
    return;
  profpipe_checksum_add (&self->checksum, data, size);
  append_summed (self, data, size);
}

void
profpipe_output_print (ProfpipeOutput *self, const char *text)
{
  g_return_if_fail (text != NULL);

  profpipe_output_write (self, text, strlen (text));
}

typedef struct {
  ProfpipeOutput *output;
  gsize n_items;
  ProfpipeFormatFunc format;
  gpointer user_data;
  guint64 earlier_size; /* of the file */
  gsize n_slots;
  ProfpipeTurns summing;
  struct {
    PROFPIPE_RELAY_APART GString text;
  } slots[MOST_THREADS * BATCHES_PER_THREAD];
} Batches;

static gboolean
take_batch (gpointer data, gsize number)
{
  const Batches *batches = data;
  ProfpipeOutput *self = batches->output;

  if (profpipe_reporter_is_cancelled (self->reporter, NULL))
    fail (self, ECANCELED);
  return g_atomic_int_get (&self->failure) == 0 && number * BATCH_ITEMS < batches->n_items;
}

static void
format_batch (gpointer data, gsize number)
{
  Batches *batches = data;
  GString *text = &batches->slots[number % batches->n_slots].text;

  batches->format (g_string_set_size (text, 0), number * BATCH_ITEMS,
                   MIN ((number + 1) * BATCH_ITEMS, batches->n_items), batches->user_data);

  /* The text is in this core's cache now, and the thread that writes has the most to do. */
  profpipe_turns_await (&batches->summing, number);
  profpipe_checksum_add (&batches->output->checksum, text->str, text->len);
  profpipe_turns_pass (&batches->summing, number + 1);
}

/* The first items tell little of the rest. */
static gboolean
will_be_large (const Batches *batches, gsize n_written)
{
  guint64 grown = batches->output->size - batches->earlier_size;

  return grown >= LEAST_SAMPLE &&
         (double) grown / (double) n_written * (double) batches->n_items > LARGE_LIST;
}

static gboolean
write_batch (gpointer data, gsize number)
{
  const Batches *batches = data;
  ProfpipeOutput *self = batches->output;
  const GString *text = &batches->slots[number % batches->n_slots].text;
  gsize end = (number + 1) * BATCH_ITEMS;

  append_summed (self, text->str, text->len);
  if (self->behind == NULL && !self->stays_in_memory && will_be_large (batches, end))
    self->behind = profpipe_write_behind_new (self->fd);
  if (self->behind != NULL)
    profpipe_write_behind_advance (self->behind, self->size);
  if (end < batches->n_items)
    profpipe_reporter_set_written (self->reporter, (double) end / (double) batches->n_items,
                                   self->size);
  return TRUE;
}

void
profpipe_output_write_items (ProfpipeOutput *self, gsize n_items, ProfpipeFormatFunc format,
                             gpointer user_data)
{
  static const ProfpipeRelay relay = { take_batch, write_batch, format_batch, NULL };

  g_return_if_fail (PROFPIPE_IS_OUTPUT (self));
  g_return_if_fail (format != NULL);

  gsize jobs = MIN (profpipe_reporter_get_jobs (self->reporter), n_items / BATCH_ITEMS);
  gsize n_threads = CLAMP (jobs, 1, MOST_THREADS);
  Batches batches = { self,       n_items,
                      format,     user_data,
                      self->size, .n_slots = n_threads > 1 ? n_threads * BATCHES_PER_THREAD : 1 };

  profpipe_turns_init (&batches.summing);
  profpipe_relay_run_on (&relay, &batches, batches.n_slots, n_threads);
  profpipe_turns_clear (&batches.summing);
  for (gsize i = 0; i < batches.n_slots; i++)
    g_free (batches.slots[i].text.str);
}

void
profpipe_output_keep_in_memory (ProfpipeOutput *self)
{
  g_return_if_fail (PROFPIPE_IS_OUTPUT (self));

  self->stays_in_memory = TRUE;
}

const char *
profpipe_output_get_temporary_path (ProfpipeOutput *self, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_OUTPUT (self), NULL);

  ensure_temporary_name (self);
  self->is_shared |= !self->finished;
  return check (self, error) ? self->temporary : NULL;
}

char *
profpipe_output_dup_checksum (ProfpipeOutput *self)
{
  return self->is_shared ? profpipe_checksum_file (self->temporary)
                         : profpipe_checksum_dup_text (&self->checksum);
}

gboolean
profpipe_output_finish (ProfpipeOutput *self, guint64 *size, GError **error)
{
  struct stat status;

  if (!self->finished) {
    self->finished = TRUE;
    write_through (self, "", 0);
    if (self->behind != NULL)
      fail (self, profpipe_write_behind_end (g_steal_pointer (&self->behind)));
    if (self->reserved > self->size && ftruncate (self->fd, (off_t) self->size) < 0)
      fail (self, errno);
    ensure_temporary_name (self);
    /* A network file system may tell of a full disk only now. */
    if (close (self->fd) < 0 && errno != EINTR)
      fail (self, errno);
    self->fd = -1;
    if (self->temporary != NULL && stat (self->temporary, &status) == 0)
      self->size = status.st_size;
    else
      fail (self, errno);
  }
  if (size != NULL)
    *size = self->size;
  return check (self, error);
}

gboolean
profpipe_output_commit (ProfpipeOutput *self, GError **error)
{
  g_autofree char *path = g_build_filename (self->folder, self->name, NULL);

  if (!profpipe_output_finish (self, NULL, error))
    return FALSE;
  g_mutex_lock (&self->naming);
  if (rename (self->temporary, path) < 0)
    fail (self, errno);
  else
    self->settled = TRUE;
  g_mutex_unlock (&self->naming);
  return check (self, error);
}

void
profpipe_output_discard (ProfpipeOutput *self)
{
  g_mutex_lock (&self->naming);
  if (!self->settled && self->temporary != NULL)
    unlink (self->temporary);
  self->settled = TRUE;
  fail (self, ECANCELED);
  g_mutex_unlock (&self->naming);
}
