/* SPDX-License-Identifier: Apache-2.0 */
#include "io/checksum-private.h"

#include <fcntl.h>
#include <profpipe/profpipe.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE sizeof (((ProfpipeChecksum *) NULL)->rest)
#define PAIR_SIZE (2 * sizeof (guint64))
#define N_LANES (BLOCK_SIZE / PAIR_SIZE)
#define READ_SIZE ((gsize) 256 * 1024)

/* Multiplying is what takes the time, so two words share it. Both halves of the product count, or
 * a change in the first word's top byte would reach so few bits that the second could undo it. */
static inline guint64
mix (guint64 state, guint64 first, guint64 second)
{
  __extension__ unsigned __int128 product =
      (unsigned __int128) (state ^ first) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return ((guint64) product ^ (guint64) (product >> 64)) + second;
}

static inline guint64
mix_pair (guint64 state, const char *pair)
{
  return mix (state, profpipe_read_le (pair, 8), profpipe_read_le (pair + 8, 8));
}

static void
add_blocks (ProfpipeChecksum *self, const char *data, gsize count)
{
  guint64 lanes[N_LANES];

  memcpy (lanes, self->lanes, sizeof lanes);
  for (; count > 0; count--, data += BLOCK_SIZE) {
#pragma GCC unroll 8
    for (gsize i = 0; i < N_LANES; i++)
      lanes[i] = mix_pair (lanes[i], data + i * PAIR_SIZE);
  }
  memcpy (self->lanes, lanes, sizeof lanes);
}

void
profpipe_checksum_add (ProfpipeChecksum *self, const char *data, gsize size)
{
  gsize held = self->size % BLOCK_SIZE, taken = MIN (size, BLOCK_SIZE - held);

  self->size += size;
  memcpy ((char *) self->rest + held, data, taken);
  if (held + taken < BLOCK_SIZE)
    return;
  add_blocks (self, (const char *) self->rest, 1);
  data += taken;
  size -= taken;
  add_blocks (self, data, size / BLOCK_SIZE);
  memset (self->rest, 0, BLOCK_SIZE);
  memcpy (self->rest, data + size - size % BLOCK_SIZE, size % BLOCK_SIZE);
}

char *
profpipe_checksum_dup_text (const ProfpipeChecksum *self)
{
  guint64 sum = self->size;

  for (gsize i = 0; i < N_LANES; i++)
    sum = mix_pair (mix (sum, self->lanes[i], 0), (const char *) self->rest + i * PAIR_SIZE);
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x", sum);
}

char *
profpipe_checksum_file (const char *path)
{
  g_autofree char *buffer = g_malloc (READ_SIZE);
  ProfpipeChecksum checksum = { 0 };
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  gssize size = -1;

  if (fd < 0)
    return NULL;
  while ((size = read (fd, buffer, READ_SIZE)) > 0)
    profpipe_checksum_add (&checksum, buffer, size);
  close (fd);
  return size == 0 ? profpipe_checksum_dup_text (&checksum) : NULL;
}
