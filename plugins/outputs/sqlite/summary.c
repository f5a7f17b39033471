/* SPDX-License-Identifier: Apache-2.0 */
/* The tables that restate summary.json. A list's table has a column for each member it keeps. */
#include "database.h"

#define POSITION                                                                                   \
  {                                                                                                \
    "position", .type = COLUMNS_KEY                                                                \
  }
#define INTEGER(name)                                                                              \
  {                                                                                                \
    name, .type = COLUMNS_INTEGER                                                                  \
  }
#define TEXT(name)                                                                                 \
  {                                                                                                \
    name, .type = COLUMNS_TEXT                                                                     \
  }
#define SUMS                                                                                       \
  INTEGER ("compute_ns"), INTEGER ("communication_ns"), INTEGER ("exposed_communication_ns"),      \
      INTEGER ("exposed_copy_ns"), INTEGER ("idle_ns")

static const Field steps[] = {
  POSITION, INTEGER ("id"), INTEGER ("start_ns"), INTEGER ("duration_ns"), INTEGER ("host_ns"),
  SUMS,     TEXT ("phase"), INTEGER ("requests"), INTEGER ("tokens"),
};
static const Field devices[] = {
  INTEGER ("id"), TEXT ("name"),       INTEGER ("start_ns"), INTEGER ("span_ns"),
  SUMS,           INTEGER ("kernels"), INTEGER ("rank"),     TEXT ("node"),
};
static const Field findings[] = {
  POSITION,       TEXT ("id"),     INTEGER ("recoverable_ns"), { "share", .type = COLUMNS_REAL },
  TEXT ("title"), TEXT ("advice"), TEXT ("evidence"),
};
static const Field health[] = {
  TEXT ("file"), TEXT ("problem"), TEXT ("severity"), TEXT ("stage"), TEXT ("code"),
};
static const Field members[] = { TEXT ("key"), TEXT ("value") };

static const struct {
  const char *name;
  const Field *fields;
  guint n_fields;
} lists[] = {
  { "steps", steps, G_N_ELEMENTS (steps) },
  { "devices", devices, G_N_ELEMENTS (devices) },
  { "findings", findings, G_N_ELEMENTS (findings) },
  { "health", health, G_N_ELEMENTS (health) },
};

/* JSON text. The entries of a list have no key. */
typedef struct {
  const char *key, *text;
  gsize length;
} Member;

typedef struct {
  const Field *fields;
  const Member *entries;
} List;

static void
set_value (Rows *rows, guint column, const char *value, gsize length)
{
  gint64 integer = 0;

  if (value == NULL || *value == 'n')
    return;
  if (*value == '{' || *value == '[') {
    rows_convert_text (rows, column, value, (gssize) length);
    return;
  }

  g_autofree char *text = profpipe_json_dup_text (value, length);
  if (*value == '"')
    rows_convert_text (rows, column, text, -1);
  else if (*value == 't' || *value == 'f')
    rows_convert_integer (rows, column, *value == 't');
  else if (g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    rows_convert_integer (rows, column, integer);
  else
    rows_convert_real (rows, column, g_ascii_strtod (text, NULL));
}

static void
fill_list (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  const List *list = data;

  for (gsize i = first; i < end; i++) {
    const Member *entry = &list->entries[i];

    if (*entry->text != '{')
      continue;
    rows_begin (rows);
    for (guint column = 0; column < rows->n_columns; column++) {
      gsize length = 0;
      const char *value =
          profpipe_json_find (entry->text, entry->length, list->fields[column].name, &length);

      if (list->fields[column].type == COLUMNS_KEY)
        rows_set_integer (rows, column, (gint64) i + 1);
      else
        set_value (rows, column, value, length);
    }
  }
}

static void
add_list (Database *self, GArray *summary, const char *name, const Field *fields, guint n_fields)
{
  profpipe_autostorage Member *entries = NULL;
  gsize n_entries = 0, position = 0;

  for (guint i = 0; i < summary->len; i++) {
    const Member *list = &g_array_index (summary, Member, i);
    Member entry = { 0 };

    while (g_str_equal (list->key, name) && *list->text == '[' &&
           (entry.text = profpipe_json_next (list->text, list->length, &position, NULL, NULL,
                                             &entry.length)) != NULL)
      profpipe_storage_append (entries, n_entries, entry);
  }
  database_add_table (self, name, fields, n_fields, n_entries, fill_list,
                      &(List){ fields, entries });
}

static void
fill_members (Rows *rows, gsize first, gsize end, gconstpointer data)
{
  for (const Member *member = (const Member *) data + first; first < end; first++, member++) {
    rows_begin (rows);
    rows_set_lasting_text (rows, 0, member->key);
    rows_convert_text (rows, 1, member->text, (gssize) member->length);
  }
}

void
database_reserve_summary (Database *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    g_hash_table_add (self->names, g_strdup (lists[i].name));
  g_hash_table_add (self->names, g_strdup ("summary"));
}

void
database_add_summary (Database *self)
{
  g_autoptr (JsonNode) root = profpipe_context_dup_summary_without (self->context, "steps");
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) summary = g_array_new (FALSE, FALSE, sizeof (Member));
  JsonObjectIter iter;
  const char *key = NULL;
  JsonNode *value = NULL;

  json_object_iter_init_ordered (&iter, json_node_get_object (root));
  while (json_object_iter_next_ordered (&iter, &key, &value)) {
    /* The run is not over, so its list of stages would be only a part. */
    if (g_str_equal (key, "stages"))
      continue;

    GString *text = g_string_new (NULL);
    profpipe_append_json_node (text, value);
    g_array_append_vals (summary, &(Member){ key, text->str, text->len }, 1);
    g_ptr_array_add (texts, g_string_free (text, FALSE));
  }

  /* As a tree, many steps would not fit into the memory. */
  Member list = { .key = "steps" };
  if ((list.text = profpipe_context_peek_summary (self->context, list.key, &list.length)) != NULL)
    g_array_append_val (summary, list);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    add_list (self, summary, lists[i].name, lists[i].fields, lists[i].n_fields);
  database_add_table (self, "summary", members, G_N_ELEMENTS (members), summary->len, fill_members,
                      summary->data);
}
