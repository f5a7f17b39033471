/* SPDX-License-Identifier: Apache-2.0 */
#include "facts.h"

#include "model/format.h"
#include "model/place.h"
#include "palette.h"
#include "rows.h"

#include <glib/gi18n.h>

#define MAX_ARGUMENTS 100
#define MAX_KERNELS 12
#define WIDTH_IN_CHARACTERS 18

static void
add_widget (GtkFlowBox *facts, const char *key, GtkWidget *value)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0), *heading = label_new (key, "detail");

  gtk_label_set_max_width_chars (GTK_LABEL (heading), WIDTH_IN_CHARACTERS);
  gtk_widget_set_size_request (box, 140, -1);
  gtk_box_append (GTK_BOX (box), heading);
  gtk_box_append (GTK_BOX (box), value);
  gtk_flow_box_append (facts, box);
  gtk_widget_set_focusable (gtk_widget_get_parent (box), FALSE);
}

static void
add_fact (GtkFlowBox *facts, const char *key, const char *value)
{
  if (*value == '\0')
    return;

  GtkWidget *label = label_new (value, NULL);
  gtk_label_set_selectable (GTK_LABEL (label), TRUE);
  gtk_label_set_max_width_chars (GTK_LABEL (label), WIDTH_IN_CHARACTERS);
  /* A module's path and a source line tell most at their ends. */
  gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_START);
  gtk_label_set_lines (GTK_LABEL (label), 3);
  gtk_widget_set_tooltip_text (label, gtk_label_get_text (GTK_LABEL (label)));
  add_widget (facts, key, label);
}

static void
add_link (GtkFlowBox *facts, const char *key, const ProfpipeStore *store, guint32 slice)
{
  if (slice == PROFPIPE_NONE)
    return;

  g_autofree char *name = format_shortened (store->names + store->slices[slice].name, 400);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", WIDTH_IN_CHARACTERS,
                                   "single-line-mode", TRUE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE,
                                    "tooltip-text", name, NULL);

  gtk_widget_add_css_class (button, "link");
  link_to (button, about_new ("slice", (gint64) slice, NULL));
  add_widget (facts, key, button);
}

static void
add_arguments (GtkFlowBox *facts, const char *json)
{
  gsize length = strlen (json), position = 0, key_length = 0, value_length = 0, used = 0;
  const char *key = NULL;

  if (*json != '{' || !profpipe_json_check (json, length, &used, NULL))
    return;
  for (int i = 0; i < MAX_ARGUMENTS; i++) {
    const char *value =
        profpipe_json_next (json, used, &position, &key, &key_length, &value_length);

    if (value == NULL)
      return;

    g_autofree char *name = profpipe_json_dup_text (key, key_length);
    g_autofree char *text = profpipe_json_dup_text (value, value_length);
    g_auto (GStrv) lines = g_regex_split_simple ("\\s*\\n\\s*", text, G_REGEX_RAW, 0);
    /* PyTorch gives each number of a list a line. */
    g_autofree char *joined = g_strjoinv (*value == '"' ? "\n" : "", lines);
    add_fact (facts, name, joined);
  }
}

static void
add_origin (GtkFlowBox *facts, const ProfpipeStore *store, const ProfpipeStoreSlice *slice)
{
  const ProfpipeStoreOrigin *origin = &store->origins[slice->origin];

  if (slice->cause != slice->launch)
    add_link (facts, slice_is_work (slice) ? _ ("Operator") : _ ("Issued by"), store, slice->cause);
  add_link (facts, _ ("Launched by"), store, slice->launch);
  add_fact (facts, _ ("Module"), store->names + origin->module);
  add_fact (facts, _ ("Shapes"), store->names + origin->shapes);
  add_fact (facts, _ ("Types"), store->names + origin->types);
  add_fact (facts, _ ("Source line"), store->names + origin->source);
  add_fact (facts, _ ("Group"), store->names + origin->group);
}

static void
add_work (GtkFlowBox *facts, const ProfpipeStore *store, GArray *work)
{
  double total = 0;

  for (guint i = 0; i < work->len; i++)
    total += (double) slice_get_duration (&store->slices[g_array_index (work, guint32, i)]);

  g_autofree char *count = format_count (work->len), *time = format_duration (total);
  g_autofree char *sum =
      g_strdup_printf (ngettext ("%s kernel in %s", "%s kernels in %s", work->len), count, time);
  add_fact (facts, _ ("Device work"), work->len > 0 ? sum : "");
  for (guint i = 0; i < MIN (work->len, MAX_KERNELS); i++) {
    guint32 kernel = g_array_index (work, guint32, i);
    g_autofree char *length =
        format_duration ((double) slice_get_duration (&store->slices[kernel]));
    g_autofree char *key = g_strdup_printf (_ ("Kernel %u, %s"), i + 1, length);

    add_link (facts, key, store, kernel);
  }
}

void
facts_show (GtkFlowBox *facts, const ProfpipeStore *store, guint32 number, GArray *work)
{
  const ProfpipeStoreSlice *slice = &store->slices[number];
  g_autofree char *start = format_time (slice->start - store->start, 1);
  g_autofree char *duration = format_time (slice_get_duration (slice), 1);

  add_fact (facts, _ ("Duration"), duration);
  add_fact (facts, _ ("Start"), start);
  add_origin (facts, store, slice);
  add_work (facts, store, work);
  add_fact (facts, _ ("Kind"), palette_name_role (slice->role));
  add_fact (facts, _ ("Lane"), store->names + store->lanes[store_find_lane (store, number)].name);
  add_fact (facts, _ ("Category"), store->names + slice->category);
  add_arguments (facts, store->arguments + slice->arguments);
}

void
facts_clear (GtkFlowBox *facts)
{
  for (GtkFlowBoxChild *child; (child = gtk_flow_box_get_child_at_index (facts, 0)) != NULL;)
    gtk_flow_box_remove (facts, GTK_WIDGET (child));
}
