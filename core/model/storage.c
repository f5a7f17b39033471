/* SPDX-License-Identifier: Apache-2.0 */
/* The column allocator. No block is made, grown or freed anywhere else, and each knows its size, so
 * this file alone decides where the memory comes from.
 *
 * Blocks lie on the heap until they fill their part of the budget. Later ones lie in mapped scratch
 * files, whose pages the kernel writes out and takes back as it needs: a large block in a file of
 * its own, a small one in a slab. All but the heap's smallest blocks are mapped too, in huge pages.
 */
#include "model/storage-private.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/scratch-file-private.h"
#include "model/pool-private.h"
#include "model/sweeper-private.h"

/* Half of the budget and this much more are left to all that is no block: the program, the buffers
 * of readers and writers, and what plugins allocate for themselves. */
#define WORKING_MEMORY ((gsize) 24 << 20)

#define SMALL_BITS 18
#define SMALL_BLOCK ((gsize) 1 << SMALL_BITS)
#define SLAB_SIZE ((gsize) 8 << 20)

/* Small blocks come and go quickly, so they have a part of the heap that large ones cannot fill. */
#define SMALL_ALLOWANCE ((gsize) 2 << 20)

/* Faults on small pages would take a quarter of a run. A block of this size has huge pages of its
 * own, and smaller ones share those of the pool. */
#define HUGE_BLOCK (4 * PROFPIPE_HUGE_PAGE)
#define POOLED_BLOCK (2 * PROFPIPE_POOL_UNIT)

/* The gaps in the pool are not counted, so a tight budget does without it. AddressSanitizer guards
 * only what malloc() gives. */
#ifdef __SANITIZE_ADDRESS__
#define LEAST_LIMIT_FOR_POOL G_MAXSIZE
#else
#define LEAST_LIMIT_FOR_POOL ((gsize) 384 << 20)
#endif

/* A block can grow in place only while its file is open. */
#define MOST_OPEN_FILES 64

/* Freed blocks may keep their files for a moment, up to this fraction of the disk's free room. */
#define PENDING_SHARE 32

typedef enum {
  PLACE_HEAP,
  PLACE_POOL,
  PLACE_PAGES,
  PLACE_SLAB,
  PLACE_FILE,
} Place;

typedef struct {
  _Alignas(16) Place place;
  int descriptor; /* of its file, or -1 */
  gsize size;     /* of the block that follows */
} Header;

G_STATIC_ASSERT (offsetof (Header, size) + sizeof (gsize) == sizeof (Header));

typedef struct Spare {
  struct Spare *next;
} Spare;

static gsize total_size, heap_size, heap_limit = G_MAXSIZE / 2;
static int n_open_files;

static struct {
  pthread_mutex_t lock;
  char *unused;
  gsize n_unused;
  Spare *spares[SMALL_BITS + 1]; /* by the power of two that is their size */
} slabs = { .lock = PTHREAD_MUTEX_INITIALIZER };

static gsize
measure (gsize n_items, gsize item_size)
{
  gsize size = 0;

  if (!g_size_checked_mul (&size, n_items, item_size) || size > G_MAXSIZE / 4)
    g_error ("failed to allocate %zu*%zu bytes", n_items, item_size);
  return size;
}

static gboolean
is_small (gsize size)
{
  return sizeof (Header) + size <= SMALL_BLOCK;
}

/* What a block takes if it lies on the heap. */
static gsize
get_heap_length (gsize size)
{
  gsize length = sizeof (Header) + size;

  return size < HUGE_BLOCK ? length : (length + PROFPIPE_HUGE_PAGE - 1) & ~(PROFPIPE_HUGE_PAGE - 1);
}

static gboolean
has_pool (void)
{
  return __atomic_load_n (&heap_limit, __ATOMIC_RELAXED) >= LEAST_LIMIT_FOR_POOL;
}

static gboolean
suits_pool (gsize size)
{
  return size >= POOLED_BLOCK && size < HUGE_BLOCK && has_pool ();
}

/* `extra` is what a block of `size` bytes adds to the heap. */
static gboolean
claim_heap (gsize extra, gsize size)
{
  gsize limit = __atomic_load_n (&heap_limit, __ATOMIC_RELAXED);

  if (__atomic_add_fetch (&heap_size, extra, __ATOMIC_RELAXED) <=
      limit + (is_small (size) ? SMALL_ALLOWANCE : 0))
    return TRUE;
  __atomic_sub_fetch (&heap_size, extra, __ATOMIC_RELAXED);
  return FALSE;
}

void
profpipe_storage_give_up (const char *cause)
{
  g_error (PROFPIPE_STORAGE_NO_SCRATCH " in %s: %s; " PROFPIPE_SCRATCH_ADVICE,
           profpipe_scratch_file_get_folder (), cause);
}

/* The disk's blocks are taken now. A mapped page that finds none later would raise SIGBUS. */
static void
extend_file (int descriptor, gsize from, gsize to)
{
  int code = descriptor < 0 ? errno : EINTR;

  while (code == EINTR)
    code = posix_fallocate (descriptor, (off_t) from, (off_t) (to - from));
  if (code != 0)
    profpipe_storage_give_up (g_strerror (code));
}

static gpointer
check_mapping (gpointer address, gsize length)
{
  if (address == MAP_FAILED && errno != ENOMEM)
    profpipe_storage_give_up (g_strerror (errno));
  if (address == MAP_FAILED)
    g_error ("failed to allocate %zu bytes of address space", length);
  return address;
}

static gpointer
map_pages (gsize length)
{
  gpointer address = check_mapping (
      mmap (NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), length);

  madvise (address, length, MADV_HUGEPAGE);
  return address;
}

/* The file stays open if `kept` is not NULL. */
static gpointer
map_new_file (gsize length, int *kept)
{
  int descriptor = profpipe_scratch_file_open ();

  extend_file (descriptor, 0, length);
  gpointer address = check_mapping (
      mmap (NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0), length);
  if (kept != NULL)
    *kept = descriptor;
  else
    close (descriptor);
  return address;
}

static guint
get_power (gsize size)
{
  return g_bit_storage (sizeof (Header) + size - 1);
}

static Header *
take_from_slab (gsize size)
{
  guint power = get_power (size);
  gsize length = (gsize) 1 << power;

  pthread_mutex_lock (&slabs.lock);
  gpointer taken = slabs.spares[power];
  if (taken != NULL) {
    slabs.spares[power] = slabs.spares[power]->next;
  } else {
    if (slabs.n_unused < length) {
      slabs.unused = map_new_file (SLAB_SIZE, NULL);
      slabs.n_unused = SLAB_SIZE;
    }
    taken = slabs.unused;
    slabs.unused += length;
    slabs.n_unused -= length;
  }
  pthread_mutex_unlock (&slabs.lock);
  return taken;
}

static void
return_to_slab (Header *header)
{
  guint power = get_power (header->size);
  Spare *spare = (Spare *) header;

  pthread_mutex_lock (&slabs.lock);
  spare->next = slabs.spares[power];
  slabs.spares[power] = spare;
  pthread_mutex_unlock (&slabs.lock);
}

/* A block that is not `growing` is filled with zeros. */
static gpointer
make_block (gsize size, gboolean growing)
{
  Header made = { PLACE_HEAP, -1, size };
  gsize length = sizeof made + size;
  Header *header = NULL;
  gboolean is_on_heap = claim_heap (get_heap_length (size), size);

  if (is_on_heap && size >= HUGE_BLOCK && (growing || has_pool ())) {
    made.place = PLACE_PAGES;
    header = map_pages (get_heap_length (size));
  } else if (is_on_heap && suits_pool (size) &&
             (header = profpipe_pool_take (length, !growing)) != NULL) {
    made.place = PLACE_POOL;
  } else if (is_on_heap) {
    header = growing ? g_malloc (length) : g_malloc0 (length);
  } else if (is_small (size)) {
    made.place = PLACE_SLAB;
    header = memset (take_from_slab (size), 0, growing ? 0 : length);
  } else {
    gboolean keeps_file = growing && g_atomic_int_get (&n_open_files) < MOST_OPEN_FILES;

    made.place = PLACE_FILE;
    header = map_new_file (length, keeps_file ? &made.descriptor : NULL);
    g_atomic_int_add (&n_open_files, keeps_file);
  }
  *header = made;
  __atomic_add_fetch (&total_size, size, __ATOMIC_RELAXED);
  return header + 1;
}

static gboolean
extend_in_pool (Header *header, gsize size)
{
  gsize extra = size - header->size;

  if (!suits_pool (size) || !claim_heap (extra, size))
    return FALSE;
  if (profpipe_pool_extend (header, sizeof *header + header->size, sizeof *header + size))
    return TRUE;
  __atomic_sub_fetch (&heap_size, extra, __ATOMIC_RELAXED);
  return FALSE;
}

G_GNUC_NO_INLINE static gpointer
grow_block (Header *header, gsize size)
{
  gsize old_size = header->size;
  gsize length = sizeof *header + size, old_length = sizeof *header + old_size;
  gsize extra = get_heap_length (size) - get_heap_length (old_size);

  if (header->place == PLACE_HEAP && size < HUGE_BLOCK && !suits_pool (size) &&
      claim_heap (extra, size)) {
    header = g_realloc (header, length);
  } else if (header->place == PLACE_PAGES && claim_heap (extra, size)) {
    header = check_mapping (
        mremap (header, get_heap_length (old_size), get_heap_length (size), MREMAP_MAYMOVE),
        length);
  } else if (header->descriptor >= 0) {
    extend_file (header->descriptor, old_length, length);
    header = check_mapping (mremap (header, old_length, length, MREMAP_MAYMOVE), length);
  } else if (header->place != PLACE_POOL || !extend_in_pool (header, size)) {
    gpointer moved = memcpy (make_block (size, TRUE), header + 1, old_size);

    profpipe_storage_free (header + 1);
    return moved;
  }
  header->size = size;
  __atomic_add_fetch (&total_size, size - old_size, __ATOMIC_RELAXED);
  return header + 1;
}

gpointer
profpipe_storage_allocate (gsize n_items, gsize item_size)
{
  return make_block (measure (n_items, item_size), FALSE);
}

gpointer
profpipe_storage_reserve (gpointer block, gsize n_items, gsize item_size)
{
  gsize size = measure (n_items, item_size);

  if (G_UNLIKELY (block == NULL))
    return make_block (size, TRUE);

  Header *header = (Header *) block - 1;
  if (G_LIKELY (size <= header->size))
    return block;

  return grow_block (header, MAX (size, 2 * header->size));
}

void
profpipe_storage_trim (gpointer block, gsize n_items, gsize item_size)
{
  Header *header = block != NULL ? (Header *) block - 1 : NULL;
  gsize size = measure (n_items, item_size);

  if (header == NULL || size >= header->size)
    return;
  if (header->place == PLACE_POOL) {
    profpipe_pool_return (header, sizeof *header + header->size, sizeof *header + size);
    __atomic_sub_fetch (&heap_size, header->size - size, __ATOMIC_RELAXED);
    __atomic_sub_fetch (&total_size, header->size - size, __ATOMIC_RELAXED);
    header->size = size;
  } else if (header->place == PLACE_PAGES) {
    gsize kept = sizeof *header + size;

    kept += (0 - kept) % (gsize) sysconf (_SC_PAGESIZE);
    madvise ((char *) header + kept, get_heap_length (header->size) - kept, MADV_DONTNEED);
  }
}

gpointer
profpipe_storage_find_next_page (gpointer block, gsize used)
{
  const Header *header = block != NULL ? (Header *) block - 1 : NULL;

  if (header == NULL || header->place != PLACE_PAGES)
    return NULL;

  gsize next = used + PROFPIPE_HUGE_PAGE - (GPOINTER_TO_SIZE (block) + used) % PROFPIPE_HUGE_PAGE;
  return next < header->size && next - used < PROFPIPE_HUGE_PAGE / 4 ? (char *) block + next : NULL;
}

void
profpipe_storage_provide_page (gpointer page)
{
#ifdef MADV_POPULATE_WRITE
  madvise (page, 1, MADV_POPULATE_WRITE);
#endif
}

void
profpipe_storage_free (gpointer block)
{
  if (block == NULL)
    return;

  Header *header = (Header *) block - 1;
  gsize length = sizeof *header + header->size;

  __atomic_sub_fetch (&total_size, header->size, __ATOMIC_RELAXED);
  if (header->descriptor >= 0) {
    close (header->descriptor);
    g_atomic_int_add (&n_open_files, -1);
  }
  if (header->place == PLACE_FILE) {
    profpipe_sweeper_take (header, length, profpipe_scratch_file_get_room () / PENDING_SHARE);
  } else if (header->place == PLACE_SLAB) {
    return_to_slab (header);
  } else {
    __atomic_sub_fetch (&heap_size, get_heap_length (header->size), __ATOMIC_RELAXED);
    if (header->place == PLACE_PAGES)
      munmap (header, get_heap_length (header->size));
    else if (header->place == PLACE_POOL)
      profpipe_pool_return (header, length, 0);
    else
      g_free (header);
  }
}

gsize
profpipe_storage_get_size (void)
{
  return __atomic_load_n (&total_size, __ATOMIC_RELAXED);
}

void
profpipe_storage_set_budget (gsize bytes)
{
  gsize half = (bytes > 0 ? bytes : G_MAXSIZE) / 2;

  __atomic_store_n (&heap_limit, half - MIN (half, WORKING_MEMORY), __ATOMIC_RELAXED);
}

gsize
profpipe_storage_get_allowance (void)
{
  gsize limit = __atomic_load_n (&heap_limit, __ATOMIC_RELAXED);
  gsize used = __atomic_load_n (&heap_size, __ATOMIC_RELAXED);

  return limit - MIN (limit, used);
}
