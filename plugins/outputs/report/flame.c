/* SPDX-License-Identifier: Apache-2.0 */
/* The flame graph's frames, parents first: [depth, name, count, host time, device time]. */
#include "report.h"

#define MOST_BYTES 500000
#define MOST_NAME_BYTES 300
#define MOST_DEPTH 200
#define N_WEIGHTS 3

typedef struct {
  GString *out;
  gsize end;
  ProfpipeStacks *tree;
  gint64 least[N_WEIGHTS];
} Flame;

static void
append_frames (const Flame *flame, guint32 stack, guint depth)
{
  gint64 weights[N_WEIGHTS];
  gboolean heavy = depth == 0;
  gsize n_children = 0;

  for (guint i = 0; i < N_WEIGHTS; i++) {
    weights[i] = profpipe_stacks_get_weight (flame->tree, stack, i, NULL);
    heavy |= weights[i] > flame->least[i];
  }
  if (!heavy || depth > MOST_DEPTH || flame->out->len > flame->end)
    return;
  g_string_append_printf (flame->out, "%s[%u,", depth > 0 ? "," : "", depth);
  report_page_append_text (flame->out, profpipe_stacks_get_frame (flame->tree, stack, NULL),
                           MOST_NAME_BYTES);
  for (guint i = 0; i < N_WEIGHTS; i++)
    profpipe_append_integer (g_string_append_c (flame->out, ','), weights[i]);
  g_string_append_c (flame->out, ']');

  const guint32 *children = profpipe_stacks_get_children (flame->tree, stack, &n_children);
  for (gsize i = 0; i < n_children; i++)
    append_frames (flame, children[i], depth + 1);
}

void
flame_append (GString *out, GPtrArray *trees)
{
  g_autoptr (ProfpipeStacks) tree =
      trees->len == 1 ? g_object_ref (trees->pdata[0]) : profpipe_stacks_new ();
  gsize start = g_string_append_c (out, '[')->len;
  Flame flame = { .out = out, .end = start + MOST_BYTES, .tree = tree };

  for (guint i = 0; trees->len > 1 && i < trees->len; i++)
    profpipe_stacks_merge (tree, trees->pdata[i], NULL);
  /* Ever wider frames are left out, until the rest fits. */
  for (gint64 parts = 1 << 16; parts > 0; parts /= 2) {
    for (guint i = 0; i < N_WEIGHTS; i++)
      flame.least[i] = profpipe_stacks_get_weight (tree, PROFPIPE_EMPTY_STACK, i, NULL) / parts;
    g_string_truncate (out, start);
    append_frames (&flame, PROFPIPE_EMPTY_STACK, 0);
    if (out->len <= flame.end)
      break;
  }
  g_string_append_c (out, ']');
}
