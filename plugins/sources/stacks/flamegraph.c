/* SPDX-License-Identifier: Apache-2.0 */
/* The `flamegraph` hook: stacks.folded and flamegraph.svg. */
#include "stacks.h"

#define FOLDED_NAME "stacks.folded"
#define SVG_NAME "flamegraph.svg"

#define WEIGHT_AUTO (-1)

G_DEFINE_ENUM_TYPE (ProfpipeFlamegraphWeight, profpipe_flamegraph_weight,
                    G_DEFINE_ENUM_VALUE (WEIGHT_AUTO, "auto"),
                    G_DEFINE_ENUM_VALUE (PROFPIPE_WEIGHT_HOST, "host"),
                    G_DEFINE_ENUM_VALUE (PROFPIPE_WEIGHT_DEVICE, "device"),
                    G_DEFINE_ENUM_VALUE (PROFPIPE_WEIGHT_IDLE, "idle"),
                    G_DEFINE_ENUM_VALUE (PROFPIPE_WEIGHT_COUNT, "count"))

typedef struct {
  GObject parent;
  int weight;
} ProfpipeFlamegraph;

/* A stack that is still to be written. */
typedef struct {
  guint32 stack;
  gsize prefix; /* the length of its parent's text */
} Pending;

static void
append_frame (GString *path, const char *frame)
{
  if (path->len > 0)
    g_string_append_c (path, ';');
  /* The format has no escapes. */
  for (const char *at = frame; *at != '\0'; at++)
    g_string_append_c (path, *at == ';' ? ':' : g_ascii_iscntrl (*at) ? ' ' : *at);
}

/* Times are whole microseconds, as in PyTorch's own folded stacks. */
static void
write_line (ProfpipeOutput *output, GString *path, ProfpipeWeight weight, gint64 own)
{
  gsize length = path->len;

  if (weight != PROFPIPE_WEIGHT_COUNT)
    own = own / 1000 + (own % 1000 >= 500);
  if (own == 0 || length == 0)
    return;
  g_string_append_printf (path, " %" G_GINT64_FORMAT "\n", own);
  profpipe_output_write (output, path->str, path->len);
  g_string_truncate (path, length);
}

static void
write_folded (ProfpipeStacks *stacks, ProfpipeWeight weight, ProfpipeOutput *output)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_autoptr (GString) path = g_string_new (NULL);
  Pending next = { PROFPIPE_EMPTY_STACK, 0 };

  for (g_array_append_val (pending, next); pending->len > 0;) {
    gsize n_children = 0;
    gint64 own = 0;

    next = g_array_index (pending, Pending, pending->len - 1);
    g_array_set_size (pending, pending->len - 1);
    if (profpipe_stacks_get_weight (stacks, next.stack, weight, &own) == 0)
      continue;
    append_frame (g_string_truncate (path, next.prefix),
                  profpipe_stacks_get_frame (stacks, next.stack, NULL));
    write_line (output, path, weight, own);

    const guint32 *children = profpipe_stacks_get_children (stacks, next.stack, &n_children);
    while (n_children-- > 0) {
      Pending child = { children[n_children], path->len };
      g_array_append_val (pending, child);
    }
  }
}

static const char *
get_product (ProfpipePostHook *hook)
{
  return ((ProfpipeFlamegraph *) hook)->weight == PROFPIPE_WEIGHT_IDLE
             ? PROFPIPE_PRODUCT_IDLE_STACKS
             : PROFPIPE_PRODUCT_STACKS;
}

static ProfpipeStacks *
gather_stacks (ProfpipeContext *context, const char *product, GError **error)
{
  g_autoptr (GPtrArray) trees = profpipe_context_list (context, product);

  /* A pipeline may have the hook without the `call-stacks` parser. */
  if (trees->len == 0) {
    g_autoptr (ProfpipeStacks) fed = stacks_feed (context, FALSE);
    if (fed != NULL)
      return stacks_trim (fed, STACKS_DEFAULT_TRIM);
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "the capture has no call stacks");
    return NULL;
  }

  g_autoptr (ProfpipeStacks) sum = profpipe_stacks_new ();
  for (guint i = 0; i < trees->len; i++)
    if (PROFPIPE_IS_STACKS (trees->pdata[i]) &&
        !profpipe_stacks_merge (sum, trees->pdata[i], NULL)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                   "the stacks' weights add up to more than 2^63");
      return NULL;
    }
  return g_steal_pointer (&sum);
}

static gboolean
has_weight (ProfpipeStacks *stacks, ProfpipeWeight weight)
{
  return profpipe_stacks_get_weight (stacks, PROFPIPE_EMPTY_STACK, weight, NULL) > 0;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeStacks) stacks = gather_stacks (context, get_product (hook), error);
  int weight = ((ProfpipeFlamegraph *) hook)->weight;

  if (stacks == NULL)
    return FALSE;
  if (weight == WEIGHT_AUTO) {
    weight =
        has_weight (stacks, PROFPIPE_WEIGHT_HOST) ? PROFPIPE_WEIGHT_HOST : PROFPIPE_WEIGHT_COUNT;
  } else if (weight != PROFPIPE_WEIGHT_COUNT && !has_weight (stacks, weight)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "the stacks have no %s time; set weight to auto or count",
                 weight == PROFPIPE_WEIGHT_HOST   ? "host"
                 : weight == PROFPIPE_WEIGHT_IDLE ? "idle"
                                                  : "device");
    return FALSE;
  }

  ProfpipeOutput *folded = profpipe_context_create_output (context, FOLDED_NAME, error);
  ProfpipeOutput *svg = folded ? profpipe_context_create_output (context, SVG_NAME, error) : NULL;
  if (svg == NULL)
    return FALSE;
  write_folded (stacks, weight, folded);
  stacks_write_svg (stacks, weight, svg);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Writes folded call stacks and a flame graph");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, get_product (hook));
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FOLDED_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, SVG_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (klass, G_STRUCT_OFFSET (ProfpipeFlamegraph, weight),
                       g_param_spec_enum ("weight", NULL,
                                          "What a frame's width shows; auto is host time where the "
                                          "stacks have it, else the count",
                                          profpipe_flamegraph_weight_get_type (), WEIGHT_AUTO,
                                          G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeFlamegraph, profpipe_flamegraph, add_options, describe, run)
