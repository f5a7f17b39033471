/* SPDX-License-Identifier: Apache-2.0 */
#include "database.h"

#include <string.h>

/* The least limit on parameters that any SQLite has had. A wider row goes alone. */
#define BATCH_VALUES 999

typedef struct {
  int type;
  gsize length; /* of a text */
  union {
    gint64 integer;
    double real;
    gsize offset; /* in `texts` */
  };
} Value;

struct Inserter {
  Database *database;
  char *table;
  sqlite3_stmt *statement;
  guint n_columns, n_values, capacity;
  Value *values;
  GString *texts;
};

static guint
count_columns (Database *database, const char *table)
{
  char *sql = sqlite3_mprintf ("SELECT * FROM \"%w\"", table);
  sqlite3_stmt *statement = NULL;

  if (database->error == NULL)
    database_check (database, sqlite3_prepare_v2 (database->connection, sql, -1, &statement, NULL));

  int count = sqlite3_column_count (statement);
  sqlite3_finalize (statement);
  sqlite3_free (sql);
  return MAX (count, 1);
}

Inserter *
inserter_new (Database *database, const char *table)
{
  Inserter *self = g_new0 (Inserter, 1);

  self->database = database;
  self->table = g_strdup (table);
  self->n_columns = count_columns (database, table);
  self->capacity = MAX (BATCH_VALUES / self->n_columns, 1) * self->n_columns;
  self->values = g_new (Value, self->capacity);
  self->texts = g_string_new (NULL);
  return self;
}

static int
prepare (Inserter *self)
{
  /* OR FAIL spares SQLite a journal for each statement. */
  char *start = sqlite3_mprintf ("INSERT OR FAIL INTO \"%w\" VALUES (?", self->table);
  g_autoptr (GString) sql = g_string_new (start);

  sqlite3_free (start);
  for (guint i = 1; i < self->n_values; i++)
    g_string_append (sql, i % self->n_columns == 0 ? "),(?" : ",?");
  g_string_append_c (sql, ')');
  sqlite3_finalize (self->statement);
  return sqlite3_prepare_v2 (self->database->connection, sql->str, -1, &self->statement, NULL);
}

static int
bind (Inserter *self, int place, const Value *value)
{
  switch (value->type) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64 (self->statement, place, value->integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double (self->statement, place, value->real);
  case SQLITE_TEXT:
    return sqlite3_bind_text64 (self->statement, place, self->texts->str + value->offset,
                                value->length, SQLITE_STATIC, SQLITE_UTF8);
  default:
    return SQLITE_OK;
  }
}

static int
insert (Inserter *self)
{
  int status =
      self->statement == NULL || self->n_values < self->capacity ? prepare (self) : SQLITE_OK;

  for (guint i = 0; i < self->n_values && status == SQLITE_OK; i++)
    status = bind (self, (int) i + 1, &self->values[i]);
  return status == SQLITE_OK ? sqlite3_step (self->statement) : status;
}

static void
flush (Inserter *self)
{
  if (self->n_values > 0 && self->database->error == NULL &&
      database_check (self->database, insert (self))) {
    sqlite3_reset (self->statement);
    sqlite3_clear_bindings (self->statement);
  }
  self->n_values = 0;
  g_string_truncate (self->texts, 0);
}

void
inserter_free (Inserter *self)
{
  flush (self);
  sqlite3_finalize (self->statement);
  g_string_free (self->texts, TRUE);
  g_free (self->values);
  g_free (self->table);
  g_free (self);
}

static inline void
add (Inserter *self, Value value)
{
  self->values[self->n_values++] = value;
  if (self->n_values == self->capacity)
    flush (self);
}

void
inserter_add_null (Inserter *self)
{
  add (self, (Value){ .type = SQLITE_NULL });
}

void
inserter_add_integer (Inserter *self, gint64 value)
{
  inserter_add_integer_if (self, TRUE, value);
}

void
inserter_add_integer_if (Inserter *self, gboolean present, gint64 value)
{
  add (self, (Value){ .type = present ? SQLITE_INTEGER : SQLITE_NULL, .integer = value });
}

void
inserter_add_real (Inserter *self, double value)
{
  add (self, (Value){ .type = SQLITE_FLOAT, .real = value });
}

void
inserter_add_text (Inserter *self, const char *text, gssize length)
{
  Value value = { .type = SQLITE_TEXT,
                  .length = length < 0 ? strlen (text) : (gsize) length,
                  .offset = self->texts->len };

  g_string_append_len (self->texts, text, (gssize) value.length);
  add (self, value);
}

void
inserter_add_text_if_any (Inserter *self, const char *text)
{
  if (text != NULL && *text != '\0')
    inserter_add_text (self, text, -1);
  else
    inserter_add_null (self);
}
