/* SPDX-License-Identifier: Apache-2.0 */
#include "io/room-private.h"
#include "io/scratch-file-private.h"
#include "reading.h"

#define TEXT_SIZE 3000000
#define EVENT_SIZE 64

/* The results lie beside the scratch files, and the hook's take this share of the free room. */
static ProfpipeDemand
make_demand (double share)
{
  ProfpipeDemand demand = { .folder = profpipe_scratch_file_get_folder () };
  double ratio = share * (double) profpipe_scratch_file_get_room () / TEXT_SIZE;

  profpipe_demand_add (&demand, "big", ratio, ratio, FALSE);
  return demand;
}

/* Events fill its first `filled` bytes. */
static GBytes *
make_text (gsize size, gsize filled, gboolean is_packed)
{
  GString *packed = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  while (text->len < size)
    g_string_append_printf (text, "%-*s", EVENT_SIZE, text->len < filled ? "{\"ph\":\"X\"}," : "");
  if (is_packed)
    append_gzip (packed, text->str, size);
  return g_string_free_to_bytes (is_packed ? packed : g_string_append (packed, text->str));
}

static void
test_files_add_up (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GBytes) packed = make_text (TEXT_SIZE, TEXT_SIZE, TRUE);
  g_autoptr (GBytes) plain = make_text (TEXT_SIZE, TEXT_SIZE, FALSE);
  GBytes *files[] = { packed, plain, packed };
  ProfpipeDemand demand = make_demand (0.4);
  g_autoptr (GError) error = NULL;
  ProfpipeLoad load;

  g_assert_true (
      profpipe_room_check_files (files, 1, TRUE, &demand, listener->reporter, &load, NULL));
  g_assert_false (
      profpipe_room_check_files (files, 3, TRUE, &demand, listener->reporter, &load, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM);
  assert_contains (error->message, "its 9.0 MB of text: the results need at least ");
  g_assert_cmpfloat (load.packed_text, ==, 2 * TEXT_SIZE);
}

/* As with a long member beside the events, or the zeros after a crash. */
static void
test_only_events_count (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  ProfpipeDemand demand = make_demand (2);

  for (gboolean is_packed = FALSE; is_packed <= TRUE; is_packed++) {
    g_autoptr (GBytes) text = make_text (TEXT_SIZE, TEXT_SIZE / 3, is_packed);
    ProfpipeLoad load;

    g_assert_true (
        profpipe_room_check_files (&text, 1, TRUE, &demand, listener->reporter, &load, NULL));
    g_assert_cmpfloat (load.text, ==, TEXT_SIZE);
    g_assert_cmpfloat (load.events, ==, TEXT_SIZE / 3.0 / EVENT_SIZE);
  }
}

static void
test_small_text_stays_in_memory (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GBytes) small = make_text (TEXT_SIZE / 3, TEXT_SIZE / 3, TRUE);
  GBytes *files[] = { small, small };
  ProfpipeDemand demand = { .source_keeps_text = TRUE };
  ProfpipeLoad load;

  g_assert_true (
      profpipe_room_check_files (files, 2, TRUE, &demand, listener->reporter, &load, NULL));
  g_assert_cmpfloat (load.text, ==, 2 * TEXT_SIZE / 3.0);
  g_assert_cmpfloat (load.packed_text, ==, 0);
}

static void
test_counted_events (void)
{
  ProfpipeDemand demand = { .folder = test_path (".") };
  ProfpipeLoad load = profpipe_load_of_events (20000);
  g_autoptr (GError) error = NULL;

  profpipe_demand_add (&demand, "big", 1, 1, FALSE);
  g_assert_true (profpipe_room_check (&load, &demand, NULL));
  profpipe_demand_add (&demand, "bigger", 1, 1e12, FALSE);
  g_assert_true (profpipe_room_check (&load, &demand, NULL));
  profpipe_demand_add (&demand, "biggest", 1e12, 1e12, FALSE);
  g_assert_false (profpipe_room_check (&load, &demand, &error));
  assert_contains (error->message, "its 20000 events or more: the results need at least 2.0 EB");
  assert_contains (error->message, "leave out big, bigger and biggest");
}

static void
test_doubt (void)
{
  ProfpipeDemand demand = make_demand (0.4);
  ProfpipeLoad whole = { .text = TEXT_SIZE }, part = { .text = TEXT_SIZE, .is_part = TRUE };
  g_autofree char *of_whole = profpipe_room_dup_doubt (&whole, &demand);
  g_autofree char *of_part = profpipe_room_dup_doubt (&part, &demand);

  g_assert_null (of_whole);
  assert_contains (of_part, "there may be no room to analyse its 3.0 MB of text: the results may");

  /* The others need not be like this one, so they are no ground for a refusal. */
  demand.n_more_captures = 3;
  g_autofree char *of_job = profpipe_room_dup_doubt (&whole, &demand);
  assert_contains (of_job, "of text in each of 4 captures");
  g_assert_true (profpipe_room_check (&whole, &demand, NULL));
}

static const char *
find_advice (const ProfpipeLoad *load, const ProfpipeDemand *demand)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (profpipe_room_check (load, demand, &error));
  return test_format ("%s", g_strrstr (error->message, "; ") + 2);
}

static void
test_advice (void)
{
  ProfpipeLoad packed = { .text = 1e18, .packed_text = 1e18 }, plain = { .text = 1e18 };
  ProfpipeDemand demand = { 0 };

  profpipe_demand_add (&demand, "streaming", 1, 1, FALSE);
  profpipe_demand_add (&demand, "keeping", 1, 1, TRUE);
  g_assert_cmpstr (find_advice (&packed, &demand), ==,
                   "with --hooks, leave out keeping, or set TMPDIR to a folder with room");
  demand.source_keeps_text = TRUE;
  g_assert_cmpstr (find_advice (&packed, &demand), ==, "set TMPDIR to a folder with room");

  demand.folder = test_path (".");
  g_assert_cmpstr (find_advice (&plain, &demand), ==,
                   "with --hooks, leave out streaming and keeping, or keep a few --steps, or "
                   "choose another folder with -o");
}

void
add_room_tests (void)
{
  g_test_add_func ("/room/files-add-up", test_files_add_up);
  g_test_add_func ("/room/only-events-count", test_only_events_count);
  g_test_add_func ("/room/small-text-stays-in-memory", test_small_text_stays_in_memory);
  g_test_add_func ("/room/counted-events", test_counted_events);
  g_test_add_func ("/room/doubt", test_doubt);
  g_test_add_func ("/room/advice", test_advice);
}
