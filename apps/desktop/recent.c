/* SPDX-License-Identifier: Apache-2.0 */
#include "recent.h"

#include "model/format.h"
#include "pages/rows.h"

#define KEY "recent-paths"
#define MAX_PATHS 8

static GStrv
list_paths (GSettings *settings)
{
  g_autoptr (GVariant) paths = settings != NULL ? g_settings_get_value (settings, KEY) : NULL;

  return paths != NULL ? g_variant_dup_bytestring_array (paths, NULL) : g_new0 (char *, 1);
}

void
recent_add (GSettings *settings, const char *path)
{
  g_auto (GStrv) earlier = list_paths (settings);
  const char *paths[MAX_PATHS] = { path };
  gssize count = 1;

  for (char **each = earlier; *each != NULL && count < MAX_PATHS; each++)
    if (!g_str_equal (*each, path))
      paths[count++] = *each;
  if (settings != NULL)
    g_settings_set_value (settings, KEY, g_variant_new_bytestring_array (paths, count));
}

static void
add_row (GtkListBox *list, const char *path, const char *name)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *place = g_filename_display_name (parent);
  AdwActionRow *row = row_new (name, place);

  adw_action_row_set_title_lines (row, 1);
  adw_action_row_set_subtitle_lines (row, 1);
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (row), g_variant_new_bytestring (path));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  list_append (list, row);
}

static void
add_item (GMenu *menu, const char *path, const char *name)
{
  g_autoptr (GString) label = g_string_new (NULL);
  g_autofree char *shortened = format_shortened (name, 40);

  /* In a menu, one underscore marks a mnemonic. */
  g_string_replace (g_string_assign (label, shortened), "_", "__", 0);

  g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target_value (item, "win.open-path", g_variant_new_bytestring (path));
  g_menu_append_item (menu, item);
}

void
recent_show (GSettings *settings, GtkListBox *list, GMenu *menu)
{
  g_auto (GStrv) paths = list_paths (settings);

  list_clear (list);
  g_menu_remove_all (menu);
  for (char **path = paths; *path != NULL; path++) {
    g_autofree char *name = g_filename_display_basename (*path);

    add_row (list, *path, name);
    add_item (menu, *path, name);
  }
}
