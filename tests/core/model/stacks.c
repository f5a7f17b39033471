/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

#include "support.h"

/* E stands for an entry point, inside which the profilers P and A run. */
static const char *const patterns[] = { "E", "", "P", "A", NULL };

static guint32
push_words (ProfpipeStacks *stacks, const char *words)
{
  g_auto (GStrv) frames = g_strsplit (words, " ", -1);
  guint32 stack = PROFPIPE_EMPTY_STACK;

  for (char **frame = frames; *frame != NULL; frame++)
    stack = profpipe_stacks_push (stacks, stack, *frame, -1);
  return stack;
}

static gint64
total_of (ProfpipeStacks *stacks, guint32 stack)
{
  return profpipe_stacks_get_weight (stacks, stack, PROFPIPE_WEIGHT_COUNT, NULL);
}

static void
test_tree (void)
{
  g_autoptr (ProfpipeStacks) stacks = profpipe_stacks_new ();
  guint32 second = push_words (stacks, "main z"), first = push_words (stacks, "main b\xff");
  guint32 outer = PROFPIPE_NONE;
  gsize n_children = 0;
  gint64 own = 0;

  g_assert_cmpuint (push_words (stacks, "main z"), ==, second);
  g_assert_cmpstr (profpipe_stacks_get_frame (stacks, first, &outer), ==, "b\ufffd");
  profpipe_stacks_add (stacks, first, PROFPIPE_WEIGHT_HOST, 5);
  g_assert_cmpint (profpipe_stacks_get_weight (stacks, outer, PROFPIPE_WEIGHT_HOST, NULL), ==, 5);
  profpipe_stacks_add (stacks, outer, PROFPIPE_WEIGHT_HOST, 2);
  g_assert_cmpint (profpipe_stacks_get_weight (stacks, outer, PROFPIPE_WEIGHT_HOST, &own), ==, 7);
  g_assert_cmpint (own, ==, 2);
  g_assert_cmpint (total_of (stacks, outer), ==, 0);

  const guint32 *children = profpipe_stacks_get_children (stacks, outer, &n_children);
  g_assert_cmpmem (children, n_children * sizeof *children, ((guint32[]){ first, second }), 8);
  g_assert_false (profpipe_stacks_add (stacks, second, PROFPIPE_WEIGHT_HOST, G_MAXINT64 - 6));
  g_assert_true (profpipe_stacks_add (stacks, second, PROFPIPE_WEIGHT_HOST, G_MAXINT64 - 7));
}

static void
test_trimming (void)
{
  static const char *const cases[][2] = {
    { "main app native E E P A t", "main app native" },
    { "main E native E P A t", "main native" },
    { "main E app P A t", "main" },
    { "main app P E P A t", "main app" },
    { "main app A t", "main app" },
    { "main app t", "main app t" },
    { "main PTests MyP x.P$1.run:3 A t", "main PTests MyP" },
    { "P A t", "" },
    { "main", "main" },
    { "", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeStacks) raw = profpipe_stacks_new ();
    g_autoptr (ProfpipeStacks) trimmed = profpipe_stacks_new ();

    profpipe_stacks_add (raw, push_words (raw, cases[i][0]), PROFPIPE_WEIGHT_COUNT, 3);
    g_assert_true (profpipe_stacks_merge (trimmed, raw, patterns));
    guint32 last = profpipe_stacks_get_length (trimmed) - 1;
    g_assert_cmpuint (push_words (trimmed, cases[i][1]), ==, last);
    g_assert_cmpint (total_of (trimmed, last), ==, 3);
  }
}

/* The rule as the header states it, for one stack of one-letter frames. */
static guint32
push_trimmed (ProfpipeStacks *stacks, char *letters)
{
  guint32 stack = PROFPIPE_EMPTY_STACK;
  char *cut = NULL;

  for (const char *pattern = "EPA"; *pattern != '\0' && cut == NULL; pattern++)
    cut = strrchr (letters, *pattern);
  for (const char *at = letters; *at != '\0' && at != cut; at++)
    if (g_ascii_islower (*at))
      stack = profpipe_stacks_push (stacks, stack, at, 1);
  return stack;
}

static void
test_random_trimming (void)
{
  g_autoptr (ProfpipeStacks) raw = profpipe_stacks_new ();
  g_autoptr (ProfpipeStacks) trimmed = profpipe_stacks_new ();
  g_autoptr (ProfpipeStacks) expected = profpipe_stacks_new ();

  for (int i = 0; i < 2000; i++) {
    char letters[9] = "";
    guint32 stack = PROFPIPE_EMPTY_STACK;
    for (int at = 0, depth = g_test_rand_int_range (0, 9); at < depth; at++) {
      letters[at] = "abcabcEPA"[g_test_rand_int_range (0, 9)];
      stack = profpipe_stacks_push (raw, stack, letters + at, 1);
    }
    profpipe_stacks_add (raw, stack, PROFPIPE_WEIGHT_COUNT, i + 1);
    profpipe_stacks_add (expected, push_trimmed (expected, letters), PROFPIPE_WEIGHT_COUNT, i + 1);
  }
  profpipe_stacks_merge (trimmed, raw, patterns);

  guint32 length = profpipe_stacks_get_length (expected);
  g_autofree guint32 *twins = g_new0 (guint32, length);
  for (guint32 stack = 0; stack < length; stack++) {
    guint32 parent = 0;
    const char *frame = profpipe_stacks_get_frame (expected, stack, &parent);
    if (stack != PROFPIPE_EMPTY_STACK)
      twins[stack] = profpipe_stacks_push (trimmed, twins[parent], frame, -1);
    g_assert_cmpint (total_of (trimmed, twins[stack]), ==, total_of (expected, stack));
  }
  g_assert_cmpuint (profpipe_stacks_get_length (trimmed), ==, length);
  g_assert_cmpint (total_of (trimmed, PROFPIPE_EMPTY_STACK), ==, 2000 * 2001 / 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/stacks/tree", test_tree);
  g_test_add_func ("/stacks/trimming", test_trimming);
  g_test_add_func ("/stacks/random-trimming", test_random_trimming);
  return g_test_run ();
}
