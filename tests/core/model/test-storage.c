/* SPDX-License-Identifier: Apache-2.0 */
#include <signal.h>
#include <sys/resource.h>

#include "model.h"
#include "model/pool-private.h"
#include "model/storage-private.h"

#define MIB ((gsize) 1 << 20)

typedef struct {
  guint8 *data;
  gsize size;
  guint8 fill;
} Block;

static gboolean
is_filled (const guint8 *data, gsize size, guint8 fill)
{
  return size == 0 || (data[0] == fill && memcmp (data, data + 1, size - 1) == 0);
}

static gboolean
lies_in_file (gconstpointer address)
{
  g_autofree char *maps = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (maps, "\n", -1);
  for (char **line = lines; **line != '\0'; line++) {
    char *rest = NULL;

    if (g_ascii_strtoull (*line, &rest, 16) <= (guintptr) address &&
        (guintptr) address < g_ascii_strtoull (rest + 1, NULL, 16))
      return g_str_has_suffix (*line, "(deleted)");
  }
  g_assert_not_reached ();
}

static void
test_moves_to_disk (void)
{
  profpipe_storage_set_budget (64 * MIB);
  profpipe_autostorage guint8 *block = memset (profpipe_storage_new (guint8, MIB), 7, MIB);
  g_assert_false (lies_in_file (block));

  block = profpipe_storage_reserve (block, 16 * MIB, 1);
  g_assert_true (lies_in_file (block));
  memset (block + MIB, 7, MIB);
  block = profpipe_storage_reserve (block, 40 * MIB, 1);
  g_assert_true (is_filled (block, 2 * MIB, 7));

  /* Its place on the heap is free again. */
  profpipe_autostorage guint8 *next = profpipe_storage_new (guint8, 7 * MIB + MIB / 2);
  g_assert_false (lies_in_file (next));
  profpipe_storage_set_budget (0);
}

static void
test_large_blocks (void)
{
  profpipe_autostorage guint8 *block = NULL;
  gsize allowance = profpipe_storage_get_allowance (), filled = 0;

  for (gsize size = MIB; size < 30 * MIB; size = 2 * size + 5) {
    profpipe_autostorage guint8 *zeros = profpipe_storage_new (guint8, size);

    g_assert_true (is_filled (zeros, size, 0));
    block = profpipe_storage_reserve (block, size, 1);
    g_assert_true (is_filled (block, filled, 7));
    memset (block, 7, filled = size);
    profpipe_storage_trim (block, filled -= 5000, 1);
  }
  g_clear_pointer (&block, profpipe_storage_free);
  g_assert_cmpuint (profpipe_storage_get_allowance (), ==, allowance);
}

static void
test_any_blocks (gconstpointer budget)
{
  Block blocks[150] = { 0 };
  gsize before = profpipe_storage_get_size ();

  profpipe_storage_set_budget (GPOINTER_TO_SIZE (budget));
  for (guint turn = 0; turn < 1500; turn++) {
    Block *block = &blocks[g_test_rand_int_range (0, G_N_ELEMENTS (blocks))];
    gsize size = (gsize) g_test_rand_int_range (0, 1 << g_test_rand_int_range (8, 21));

    g_assert_true (is_filled (block->data, block->size, block->fill));
    if (g_test_rand_bit ()) {
      block->data = profpipe_storage_reserve (block->data, size, 1);
      g_assert_true (is_filled (block->data, block->size, block->fill));
    } else {
      profpipe_storage_free (block->data);
      block->data = profpipe_storage_new (guint8, size);
      g_assert_true (is_filled (block->data, size, 0));
    }
    g_assert_cmpuint ((guintptr) block->data % 16, ==, 0);
    block->size = size;
    block->fill = (guint8) (turn | 1);
    memset (block->data, block->fill, size);
    if (g_test_rand_bit ())
      profpipe_storage_trim (block->data, block->size /= 2, 1);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    profpipe_storage_free (blocks[i].data);
  g_assert_cmpuint (profpipe_storage_get_size (), ==, before);
  profpipe_storage_set_budget (0);
}

/* The allocator leaves the pool out under AddressSanitizer. */
static void
test_pool (void)
{
  Block pieces[40] = { 0 };

  g_assert_null (profpipe_pool_take (1024 * MIB, FALSE));
  for (guint turn = 0; turn < 400; turn++) {
    Block *piece = &pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))];
    gsize size = (gsize) g_test_rand_int_range (1, MIB);

    g_assert_true (is_filled (piece->data, piece->size, piece->fill));
    if (piece->data == NULL) {
      piece->data = profpipe_pool_take (size, FALSE);
    } else if (size < piece->size) {
      profpipe_pool_return (piece->data, piece->size, size);
    } else if (!profpipe_pool_extend (piece->data, piece->size, size)) {
      profpipe_pool_return (piece->data, piece->size, 0);
      piece->data = profpipe_pool_take (size, FALSE);
    }
    g_assert_nonnull (piece->data);
    piece->fill = (guint8) (turn | 1);
    memset (piece->data, piece->fill, piece->size = size);
  }
  for (Block *piece = pieces; piece < pieces + G_N_ELEMENTS (pieces); piece++)
    if (piece->data != NULL)
      profpipe_pool_return (piece->data, piece->size, 0);
}

/* The pieces are large enough that the pool gives some back to the kernel, and keeps others. */
static void
test_pool_clears_what_was_used (void)
{
  Block pieces[24] = { 0 };

  for (guint round = 0; round < 6; round++) {
    for (Block *piece = pieces; piece < pieces + G_N_ELEMENTS (pieces); piece++) {
      gboolean zeroed = g_test_rand_int_range (0, 4) > 0;

      if (piece->data != NULL)
        continue;
      piece->size = (gsize) g_test_rand_int_range (1, 4 * MIB);
      piece->data = profpipe_pool_take (piece->size, zeroed);
      g_assert_nonnull (piece->data);
      g_assert_true (!zeroed || is_filled (piece->data, piece->size, 0));
      memset (piece->data, 7, piece->size);
    }
    for (Block *piece = pieces; piece < pieces + G_N_ELEMENTS (pieces); piece++) {
      gsize kept = round % 3 == 2 || g_test_rand_bit () ? 0 : piece->size / 3;

      g_assert_true (is_filled (piece->data, piece->size, 7));
      profpipe_pool_return (piece->data, piece->size, kept);
      *piece = (Block){ .data = kept > 0 ? piece->data : NULL, .size = kept };
    }
  }
}

static void
test_no_scratch (void)
{
  if (g_test_subprocess ()) {
    signal (SIGXFSZ, SIG_IGN);
    setrlimit (RLIMIT_FSIZE, &(struct rlimit){ MIB, MIB });
    profpipe_storage_set_budget (MIB);
    profpipe_storage_allocate (2, MIB);
    return;
  }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("*" PROFPIPE_STORAGE_NO_SCRATCH "*set TMPDIR*");
}

static void
test_arena (void)
{
  g_autofree char *text = g_strnfill (20000, 'x');
  const char *copies[200];
  ProfpipeArena arena = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++)
    copies[i] = profpipe_arena_copy (&arena, text, i * 7919 % 20000);
  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++)
    g_assert_cmpmem (copies[i], strlen (copies[i]), text, i * 7919 % 20000);
  profpipe_arena_clear (&arena);
}

void
add_storage_tests (void)
{
  g_test_add_func ("/storage/moves-to-disk", test_moves_to_disk);
  g_test_add_func ("/storage/large-blocks", test_large_blocks);
  g_test_add_data_func ("/storage/any-blocks", GSIZE_TO_POINTER (50 * MIB), test_any_blocks);
  g_test_add_data_func ("/storage/any-blocks-without-budget", NULL, test_any_blocks);
  g_test_add_func ("/storage/pool", test_pool);
  g_test_add_func ("/storage/pool-clears-what-was-used", test_pool_clears_what_was_used);
  g_test_add_func ("/storage/no-scratch", test_no_scratch);
  g_test_add_func ("/storage/arena", test_arena);
}
