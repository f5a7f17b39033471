/* SPDX-License-Identifier: Apache-2.0 */
/* Draws a flame graph. It has no script, so it also works as an image. The root is at the top,
 * where a viewer opens the file. */
#include "stacks.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define HEADING 52
#define ROW 18
#define PADDING 3
#define GLYPH 6.65 /* the advance of common monospace fonts at 11 px */
#define NARROWEST 0.3

#define MAX_ROWS 2000

#define STYLE                                                                                      \
  "text{font:11px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1f2328}"          \
  ".heading{font:600 16px system-ui,sans-serif}.note{font:12px system-ui,sans-serif;fill:#59636e}" \
  "g:hover rect{stroke:#1f2328}"

typedef struct {
  guint32 stack;
  guint depth;
  gint64 offset, total; /* in the tree's weight */
} Box;

typedef struct {
  ProfpipeStacks *stacks;
  ProfpipeWeight weight;
  gint64 total;
  double scale; /* pixels for each unit of weight */
  GArray *boxes;
} Graph;

static void
append_real (GString *out, const char *before, const char *format, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, before);
  g_string_append (out, g_ascii_formatd (text, sizeof text, format, value));
}

static void
append_amount (GString *out, const char *before, ProfpipeWeight weight, gint64 amount)
{
  g_string_append (out, before);
  if (weight == PROFPIPE_WEIGHT_COUNT) {
    profpipe_append_integer (out, amount);
    return;
  }

  g_autofree char *duration = profpipe_format_duration (amount, 3);
  g_string_append (out, duration);
}

/* XML has no way to write most control characters. */
static void
append_escaped (GString *out, const char *text, const char *end)
{
  for (const char *at = text; at < end; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);
    if (character == '<')
      g_string_append (out, "&lt;");
    else if (character == '>')
      g_string_append (out, "&gt;");
    else if (character == '&')
      g_string_append (out, "&amp;");
    else if (character < ' ' || character == 0xfffe || character == 0xffff)
      g_string_append (out, g_ascii_isspace (*at) ? " " : "\ufffd");
    else
      g_string_append_unichar (out, character);
  }
}

/* Returns the end of as much of a text as fits. */
static const char *
fit_text (const char *text, int columns)
{
  while (*text != '\0' && (columns -= g_unichar_iswide (g_utf8_get_char (text)) ? 2 : 1) >= 0)
    text = g_utf8_next_char (text);
  return text;
}

/* Drops the least telling part of a frame: a folder or the file of `path(line): function`, or a
 * package of `class.method:line`. Returns NULL if nothing can go. */
static const char *
drop_qualifier (const char *frame)
{
  const char *function = strstr (frame, ": ");

  if (function != NULL) {
    const char *slash = memchr (frame, '/', function - frame);
    return slash != NULL ? slash + 1 : function + strlen (": ");
  }
  const char *dot = frame + strcspn (frame, ". (<");
  return dot[0] == '.' && strchr (dot + 1, '.') != NULL ? dot + 1 : NULL;
}

static void
append_label (GString *out, const char *frame, int columns)
{
  for (const char *shorter = NULL;
       *fit_text (frame, columns) != '\0' && (shorter = drop_qualifier (frame)) != NULL;)
    frame = shorter;

  gboolean fits = *fit_text (frame, columns) == '\0';
  append_escaped (out, frame, fit_text (frame, columns - !fits));
  if (!fits)
    g_string_append (out, "…");
}

/* Frames of one file or package share a hue, and differ in lightness. */
static void
append_colour (GString *out, const char *frame)
{
  static const guint8 hues[][3] = {
    { 247, 160, 114 }, { 250, 196, 108 }, { 243, 219, 122 }, { 240, 146, 136 },
    { 233, 177, 140 }, { 244, 172, 178 }, { 214, 205, 134 },
  };
  gsize length = strcspn (frame, "(:");
  const char *dot = memrchr (frame, '.', length);
  g_autofree char *family = g_strndup (frame, dot != NULL ? (gsize) (dot - frame) : length);
  const guint8 *hue = hues[g_str_hash (family) % G_N_ELEMENTS (hues)];
  guint tint = g_str_hash (frame) % 4;

  g_string_append_c (out, '#');
  for (gsize i = 0; i < 3; i++)
    g_string_append_printf (out, "%02x", hue[i] + (255 - hue[i]) * tint / 10);
}

static void
append_box (GString *out, const Graph *graph, const Box *box)
{
  gboolean is_root = box->stack == PROFPIPE_EMPTY_STACK;
  const char *frame = is_root ? "all" : profpipe_stacks_get_frame (graph->stacks, box->stack, NULL);
  double x = MARGIN + (double) box->offset * graph->scale;
  double width = (double) box->total * graph->scale;
  guint y = HEADING + box->depth * ROW;
  int columns = (int) ((width - 2 * PADDING) / GLYPH);
  gint64 own = 0;

  profpipe_stacks_get_weight (graph->stacks, box->stack, graph->weight, &own);
  append_escaped (g_string_append (out, "<g><title>"), frame, frame + strlen (frame));
  append_amount (out, " (", graph->weight, box->total);
  append_real (out, ", ", "%.2f", 100 * (double) box->total / (double) graph->total);
  append_amount (out, "%; own ", graph->weight, own);
  append_real (out, ")</title><rect x=\"", "%.1f", x);
  append_real (out, "\" width=\"", "%.1f", width > 3 ? width - 1 : width);
  g_string_append_printf (out, "\" y=\"%u\" height=\"%d\" rx=\"2\" fill=\"", y, ROW - 1);
  if (is_root)
    g_string_append (out, "#d8dee4");
  else
    append_colour (out, frame);
  g_string_append (out, "\"/>");
  if (columns >= 3 || (columns > 0 && *fit_text (frame, columns) == '\0')) {
    append_real (out, "<text x=\"", "%.1f", x + PADDING);
    g_string_append_printf (out, "\" y=\"%u\">", y + ROW - 6);
    append_label (out, frame, columns);
    g_string_append (out, "</text>");
  }
  g_string_append (out, "</g>\n");
}

static void
format_boxes (GString *out, gsize first, gsize end, gpointer user_data)
{
  const Graph *graph = user_data;

  for (gsize i = first; i < end; i++)
    append_box (out, graph, &g_array_index (graph->boxes, Box, i));
}

/* Lists the boxes that can be seen, row by row. */
static void
lay_out (Graph *graph)
{
  Box root = { PROFPIPE_EMPTY_STACK, 0, 0, graph->total };

  g_array_append_val (graph->boxes, root);
  for (guint i = 0; i < graph->boxes->len; i++) {
    Box box = g_array_index (graph->boxes, Box, i);
    gsize n_children = 0;
    const guint32 *children = profpipe_stacks_get_children (graph->stacks, box.stack, &n_children);

    box.depth++;
    for (gsize child = 0; child < n_children && box.depth < MAX_ROWS; child++) {
      box.stack = children[child];
      box.total = profpipe_stacks_get_weight (graph->stacks, box.stack, graph->weight, NULL);
      if ((double) box.total * graph->scale >= NARROWEST)
        g_array_append_val (graph->boxes, box);
      box.offset += box.total;
    }
  }
}

static void
write_heading (const Graph *graph, ProfpipeOutput *output)
{
  static const char *const titles[] = {
    [PROFPIPE_WEIGHT_COUNT] = "count",
    [PROFPIPE_WEIGHT_HOST] = "host time",
    [PROFPIPE_WEIGHT_DEVICE] = "device time",
    [PROFPIPE_WEIGHT_IDLE] = "device idle time",
  };
  guint n_rows = g_array_index (graph->boxes, Box, graph->boxes->len - 1).depth + 1;
  guint height = HEADING + n_rows * ROW + MARGIN;
  g_autoptr (GString) out = g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

  g_string_append_printf (out,
                          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                          "viewBox=\"0 0 %d %u\">\n<style>%s</style>\n"
                          "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                          "<text class=\"heading\" x=\"%d\" y=\"24\">Call stacks by %s</text>\n"
                          "<text class=\"note\" x=\"%d\" y=\"42\">",
                          WIDTH, height, WIDTH, height, STYLE, MARGIN, titles[graph->weight],
                          MARGIN);
  append_amount (out, "", graph->weight, graph->total);
  g_string_append (out, " in all. Callers are above what they call, and neighbours are in order of "
                        "name. Point at a frame for its figures.</text>\n");
  profpipe_output_write (output, out->str, out->len);
}

void
stacks_write_svg (ProfpipeStacks *stacks, ProfpipeWeight weight, ProfpipeOutput *output)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (Box));
  gint64 total = profpipe_stacks_get_weight (stacks, PROFPIPE_EMPTY_STACK, weight, NULL);
  Graph graph = { stacks, weight, total, (WIDTH - 2.0 * MARGIN) / (double) MAX (total, 1), boxes };

  lay_out (&graph);
  write_heading (&graph, output);
  if (total > 0)
    profpipe_output_write_items (output, boxes->len, format_boxes, &graph);
  profpipe_output_print (output, "</svg>\n");
}
