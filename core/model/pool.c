/* SPDX-License-Identifier: Apache-2.0 */
#include "model/pool-private.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define N_PAGES 64
#define UNITS_PER_PAGE (PROFPIPE_HUGE_PAGE / PROFPIPE_POOL_UNIT)
#define N_UNITS (N_PAGES * UNITS_PER_PAGE)

/* So much stays for the next pieces. Stages free and take as much again in turn, and the kernel
 * would clear each page anew. */
#define MOST_IDLE_UNITS (8 * UNITS_PER_PAGE)

/* A gap that is given back returns in small pages, so more of those stay. */
#define MOST_UNITS_IN_GAPS (12 * UNITS_PER_PAGE)

static struct {
  pthread_mutex_t lock;
  char *start;
  guint8 is_taken[N_UNITS];
  guint8 is_resident[N_UNITS];
  guint8 is_used[N_UNITS]; /* since the kernel filled it with zeros */
  gsize n_idle;            /* units that are resident and not taken */
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER };

static gsize
count_units (gsize length)
{
  return (length + PROFPIPE_POOL_UNIT - 1) / PROFPIPE_POOL_UNIT;
}

static gsize
get_unit (gconstpointer piece)
{
  return (gsize) ((const char *) piece - pool.start) / PROFPIPE_POOL_UNIT;
}

static gboolean
is_free (gsize first, gsize n_units)
{
  return first + n_units <= N_UNITS && memchr (pool.is_taken + first, TRUE, n_units) == NULL;
}

static void
take (gsize first, gsize n_units)
{
  for (gsize unit = first; unit < first + n_units; unit++) {
    guint8 *page = pool.is_resident + unit / UNITS_PER_PAGE * UNITS_PER_PAGE;

    if (!pool.is_resident[unit] && memchr (page, TRUE, UNITS_PER_PAGE) == NULL) {
      memset (page, TRUE, UNITS_PER_PAGE);
      pool.n_idle += UNITS_PER_PAGE;
    }
    pool.n_idle -= pool.is_resident[unit];
    pool.is_taken[unit] = pool.is_resident[unit] = TRUE;
  }
}

static gboolean
ensure_mapping (void)
{
  const gsize length = (N_PAGES + 1) * PROFPIPE_HUGE_PAGE;

  if (pool.start != NULL)
    return TRUE;

  char *start = mmap (NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return FALSE;
  madvise (start, length, MADV_HUGEPAGE);
  pool.start = start + (0 - GPOINTER_TO_SIZE (start)) % PROFPIPE_HUGE_PAGE;
  return TRUE;
}

/* The first gap that fits keeps the pieces on few pages. Returns N_UNITS if there is none. */
static gsize
find_gap (gsize n_units)
{
  for (gsize first = 0; first + n_units <= N_UNITS;) {
    const guint8 *taken = memrchr (pool.is_taken + first, TRUE, n_units);

    if (taken == NULL)
      return first;

    const guint8 *next = memchr (taken, FALSE, (gsize) (pool.is_taken + N_UNITS - taken));
    first = next != NULL ? (gsize) (next - pool.is_taken) : N_UNITS;
  }
  return N_UNITS;
}

gpointer
profpipe_pool_take (gsize length, gboolean zeroed)
{
  char *piece = NULL;

  pthread_mutex_lock (&pool.lock);
  gsize first = find_gap (count_units (length));
  if (first < N_UNITS && ensure_mapping ()) {
    take (first, count_units (length));
    piece = pool.start + first * PROFPIPE_POOL_UNIT;
  }
  pthread_mutex_unlock (&pool.lock);

  /* These units are now the caller's alone. */
  for (gsize i = 0; zeroed && piece != NULL && i < count_units (length); i++)
    if (pool.is_used[first + i])
      memset (piece + i * PROFPIPE_POOL_UNIT, 0, PROFPIPE_POOL_UNIT);
  return piece;
}

gboolean
profpipe_pool_extend (gpointer piece, gsize length, gsize new_length)
{
  gsize end = get_unit (piece) + count_units (length);
  gsize n_more = count_units (new_length) - count_units (length);

  pthread_mutex_lock (&pool.lock);
  gboolean has_room = is_free (end, n_more);
  if (has_room)
    take (end, n_more);
  pthread_mutex_unlock (&pool.lock);
  return has_room;
}

static void
release (gsize first, gsize end)
{
  gsize n_idle = pool.n_idle;

  for (gsize unit = first; unit < end; unit++) {
    pool.n_idle -= pool.is_resident[unit];
    pool.is_resident[unit] = pool.is_used[unit] = FALSE;
  }
  if (pool.n_idle < n_idle)
    madvise (pool.start + first * PROFPIPE_POOL_UNIT, (end - first) * PROFPIPE_POOL_UNIT,
             MADV_DONTNEED);
}

/* Whole pages go first, as they come back cheaply, and then the gaps that would be used last. */
static void
release_idle (void)
{
  for (gsize end = N_UNITS; end > 0 && pool.n_idle > MOST_IDLE_UNITS; end -= UNITS_PER_PAGE)
    if (is_free (end - UNITS_PER_PAGE, UNITS_PER_PAGE))
      release (end - UNITS_PER_PAGE, end);
  for (gsize end = N_UNITS; pool.n_idle > MOST_UNITS_IN_GAPS;) {
    const guint8 *last = memrchr (pool.is_taken, FALSE, end);
    const guint8 *taken = memrchr (pool.is_taken, TRUE, (gsize) (last - pool.is_taken));

    end = taken != NULL ? (gsize) (taken + 1 - pool.is_taken) : 0;
    release (end, (gsize) (last + 1 - pool.is_taken));
  }
}

void
profpipe_pool_return (gpointer piece, gsize length, gsize kept)
{
  gsize n_units = count_units (length) - count_units (kept);

  pthread_mutex_lock (&pool.lock);
  memset (pool.is_taken + get_unit (piece) + count_units (kept), FALSE, n_units);
  memset (pool.is_used + get_unit (piece) + count_units (kept), TRUE, n_units);
  pool.n_idle += n_units;
  release_idle ();
  pthread_mutex_unlock (&pool.lock);
}
