/* SPDX-License-Identifier: Apache-2.0 */

#include "io/output-private.h"
#include "reading.h"

/* Both ways to a cell must agree. */
static const char *
read_cell (ProfpipeCursor *cursor, int column)
{
  gsize length = 0;
  const char *start = profpipe_cursor_peek_text (cursor, column, &length);
  g_autofree char *peeked = g_strndup (start, length);
  const char *text = profpipe_cursor_get_text (cursor, column);

  g_assert_cmpstr (peeked, ==, text);
  return text;
}

static ProfpipeTable *
load (Listener *listener, const char *text, const char *known_column)
{
  g_autoptr (ProfpipeInput) input = listener_open (listener, text, -1);
  g_autoptr (GError) error = NULL;
  ProfpipeTable *table = profpipe_table_new ("test", NULL);

  profpipe_table_load_csv (table, input, known_column, &error);
  g_assert_no_error (error);
  return table;
}

/* Bars stand between the cells and slashes between the rows. */
static const char *
dump (ProfpipeTable *table)
{
  char **columns = (char **) profpipe_table_get_columns (table);
  g_autofree char *header = g_strjoinv ("|", columns);
  g_autoptr (GString) text = g_string_new (header);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    for (int column = 0; columns[column] != NULL; column++)
      g_string_append_printf (text, "%c%s", column == 0 ? '/' : '|', read_cell (cursor, column));
  return test_format ("%s", text->str);
}

static void
test_as_people_save_it (void)
{
  static const char *const texts[] = {
    "Name,Time,Shape\nadd,1.5,\"\"\"1,2;3\"\"\"\n",
    "\xef\xbb\xbf\"Name\", Time ,Shape\r\n\r\n\"add\",\"1.5\",\"\"\"1,2;3\"\"\"\r\n,,\r\n",
    "Name,Time,Shape,,\radd,1.5,\"\"\"1,2;3\"\"\",,\rName,Time,Shape,,\r",
    "Kernels, run 7;;\n;;\nName;Time;Shape\nadd;1,5;\"\"\"1,2;3\"\"\"\n",
    "My table\nExported today\n\nName\tTime\tShape\nadd\t1,5\t\"\"\"1,2;3\"\"\"\n",
    "sep=;\nName;Time;Shape\nadd;1.5;\"\"\"1,2;3\"\"\"\n",
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < 2 * G_N_ELEMENTS (texts); i++) {
    g_autoptr (ProfpipeTable) table = load (listener, texts[i / 2], i % 2 == 0 ? "TIME" : NULL);
    g_assert_cmpstr (dump (table), ==, "Name|Time|Shape/add|1.5|\"1,2;3\"");
    g_assert_cmpint (profpipe_table_find_column (table, " shape"), ==, 2);
    g_assert_cmpuint (listener->damage->len + listener->gaps->len, ==, 0);
  }
}

static void
test_odd_rows (void)
{
  static const char *const cases[][3] = {
    { "\"x\r\ny\",1\t,\xff", "x\r\ny|1\t|" REPLACED "/",
      "line 3 (byte 16): the text is not UTF-8" },
    { "\"say \"hi\"\",1,\"z\"", "say \"hi\"|1|z/", "" },
    { "\"f(\"a\",\"b\")\",1,2", "f(\"a\",\"b\")|1|2/", "" },
    { "\"5\" disk\",1,\"z\"", "5\" disk|1|z/", "" },
    { "x,1", "x|1|/", "" },
    { " a\u00a0b ,1 ,\" z\"", "a b|1|z/", "" },
    { "x", "", "line 2 (byte 6): the row has only 1 of 3" },
    { "x,1,2,3", "", "more cells" },
    { "x,\"1,2", "", "quote is not closed" },
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeTable) table =
        load (listener, test_format ("a,b,c\n%s\n7,8,9\n", cases[i][0]), "a");
    g_assert_cmpstr (dump (table), ==, test_format ("a|b|c/%s7|8|9", cases[i][1]));
    assert_contains (listener->damage->str, cases[i][2]);
    g_assert_cmpint (listener->damage->len > 0, ==, *cases[i][2] != '\0');
  }
}

static void
test_cut_at_every_byte (void)
{
  const char *text = "a,b,c\n\"x\ny\",22,end\n\"x\ny\",22,end\n";
  g_autoptr (Listener) listener = listener_new (1);

  for (gsize cut = 1; cut <= strlen (text); cut++) {
    g_autofree char *part = g_strndup (text, cut);
    g_autoptr (ProfpipeTable) table = load (listener, part, NULL);
    gboolean whole = g_str_has_suffix (part, "end\n") || g_str_has_suffix (part, "c\n");
    guint n_rows = test_count (part, "22,");
    g_assert_cmpuint (profpipe_table_get_n_rows (table), ==, n_rows);
    g_assert_cmpint (listener->damage->len + listener->gaps->len == 0, ==, whole);
  }
}

static void
test_no_last_line_end (void)
{
  static const char *const lasts[] = { "", "N/", "7.", "17364088" };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < G_N_ELEMENTS (lasts); i++) {
    g_autoptr (ProfpipeTable) table =
        load (listener, test_format ("a,b\nx,1736408883688177\ny,%s", lasts[i]), "a");
    g_assert_cmpstr (dump (table), ==, test_format ("a|b/x|1736408883688177/y|%s", lasts[i]));
    g_assert_cmpstr (listener->damage->str, ==, "");
  }
}

/* Wherever zeros lie, they are told, and every row that is kept is one of the file's. */
static void
test_holes (void)
{
  static const char text[] = "a,b\n1,11\n2,\"22\"\n3,33\n4,44\n";
  g_autoptr (Listener) listener = listener_new (1);

  for (gsize from = 4; from < strlen (text); from++)
    for (gsize to = from + 1; to <= strlen (text); to++) {
      g_autofree char *holed = g_strdup (text);
      memset (holed + from, 0, to - from);

      g_autoptr (ProfpipeInput) input = listener_open (listener, holed, (gssize) strlen (text));
      g_autoptr (ProfpipeTable) table = profpipe_table_new ("test", NULL);
      g_autoptr (GString) expected = g_string_new ("a|b");
      g_assert_true (profpipe_table_load_csv (table, input, "a", NULL));
      for (int row = 1; row <= 4; row++) {
        gsize begin = (gsize) (strstr (text, test_format ("\n%d,", row)) - text);
        if (to <= begin || from > begin + 1 + strcspn (text + begin + 1, "\n"))
          g_string_append_printf (expected, "/%d|%d%d", row, row, row);
      }
      g_assert_cmpstr (dump (table), ==, expected->str);
      assert_contains (listener->damage->str,
                       test_format ("(byte %zu): %zu zero bytes", from, to - from));
    }
}

static void
test_thousands_marks (void)
{
  static const char *const cases[][3] = {
    { "x;79,090\ny;12.5", "x|79090/y|12.5" },
    { "79,090;1.5", "79090|1.5" },
    { "x;79,090", "x|79.090" },
    { "1.234;1,5\n1.234.567;-1.234,5", "1234|1.5/1234567|-1234.5" },
    { "1 234,5;1\u00a0234\n1'234,5;1\u202f234\u202f567", "1234.5|1234/1234.5|1234567" },
    { "1736408883688177.930\t;1,5\n1.500\t;1.500", "1736408883688177.930\t|1.5/1.500\t|1500" },
    { "\"1,234,567\",\"1,024\"", "1234567|1024" },
    { "\"1,234.5\t\",N/A\n2,\"1,024\"", "1234.5\t|N/A/2|1024" },
    { "\"1,5\",\"2,500\"", "1.5|2.500" },
    { "1,234.5\t7", "1234.5|7" },
    { "\"0,1\",2.5", "0,1|2.5" },
    { "\"128,256\",2.5\n\"1,2,3\",1", "128,256|2.5/1,2,3|1" },
    { "1.234,5.678", "1.234|5.678" },
    { "x,\"79,090\"", "x|79,090", "line 2 (byte 4): column \"b\": \"79,090\" is ambiguous" },
    { "x;1,5\ny;2.5\nz;1,234", "x|1.5/y|2.5/z|1,234", "line 4" },
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *rows = cases[i][0];
    const char *header = strchr (rows, ';') != NULL       ? "a;b"
                         : g_str_has_suffix (rows, "\t7") ? "a\tb"
                                                          : "a,b";
    g_autoptr (ProfpipeTable) table = load (listener, test_format ("%s\n%s\n", header, rows), "a");

    g_assert_cmpstr (dump (table), ==, test_format ("a|b/%s", cases[i][1]));
    assert_contains (listener->damage->str, cases[i][2] != NULL ? cases[i][2] : "");
    g_assert_cmpint (listener->damage->len > 0, ==, cases[i][2] != NULL);
  }

  g_autoptr (ProfpipeTable) shapes =
      load (listener, "Input Shapes,b\n\"128,256\",\"1,234.5\"\n", "b");
  g_assert_cmpstr (dump (shapes), ==, "Input Shapes|b/128,256|1234.5");
}

/* Read or copied, a number is the same in every locale's form. */
static void
test_any_locale (void)
{
  static const char *const locales[][3] = { { ",", ",", "." },       { ";", ",", "." },
                                            { ";", ".", "," },       { ",", ".", "," },
                                            { "\t", "\u00a0", "," }, { ";", "'", "." } };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint round = 0; round < 600; round++) {
    const char *const *locale = locales[round % G_N_ELEMENTS (locales)];
    int whole = g_test_rand_int_range (0, 1 << g_test_rand_int_range (1, 31));
    g_autoptr (GString) cell = g_string_new (test_format ("%d", whole));
    const char *decimals =
        round % 5 == 0 ? "" : test_format ("%03d", g_test_rand_int_range (0, 1000));
    const char *plain = test_format ("%d%s%s", whole, *decimals != '\0' ? "." : "", decimals);

    for (gssize place = (gssize) cell->len - 3; place > 0; place -= 3)
      g_string_insert (cell, place, locale[1]);
    if (*decimals != '\0')
      g_string_append_printf (cell, "%s%s", locale[2], decimals);

    g_autoptr (ProfpipeTable) table = load (
        listener,
        test_format ("a%sb\n\"%s\"%s\"0%s5\"\n", locale[0], cell->str, locale[0], locale[2]), "a");
    g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
    gint64 read = 0, expected = 0;
    g_assert_true (profpipe_cursor_seek (cursor, 0));
    profpipe_cursor_append_csv (cursor, g_string_truncate (cell, 0), (const int[]){ 0, 1 }, 2);
    g_assert_cmpstr (cell->str, ==, test_format ("%s,0.5", plain));
    g_assert_true (profpipe_cursor_get_decimal (cursor, 0, 3, &read, NULL));
    g_assert_true (profpipe_parse_decimal (plain, -1, 3, &expected));
    g_assert_cmpint (read, ==, expected);
    g_assert_cmpstr (listener->damage->str, ==, "");
  }
}

static void
test_merging (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeTable) table = load (listener, "a,b,a\n1,2,3\n", NULL);
  g_autoptr (ProfpipeInput) second = listener_open (listener, "c;A;a\n4;5;6\n", -1);
  g_autoptr (GError) error = NULL;

  g_assert_false (profpipe_table_load_csv (table, second, "d", &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT);
  g_assert_true (profpipe_table_load_csv (table, second, "c", NULL));
  profpipe_table_add_row (table, (const char *[]){ "=7", "\"8,", NULL });
  g_assert_cmpstr (dump (table), ==, "a|b|a|c/1|2|3|/5||6|4/=7|\"8,||");

  g_autoptr (ProfpipeTable) subset =
      profpipe_table_new_subset (table, (const guint32[]){ 2, 0 }, 2);
  g_clear_object (&table);
  g_assert_cmpstr (dump (subset), ==, "a|b|a|c/=7|\"8,||/1|2|3|");
}

static void
test_decimals (void)
{
  static const char *const problems[] = { "\"8.1097E+14\" has lost", "\"N/A\" is not a number",
                                          "is too large" };
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeTable) table = load (
      listener, "a;b;c;d;e\n8,1097E+14;N/A;99999999999999999;1737121829691286,674\t;\"1.5e+03\"\n",
      NULL);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  gint64 value = 0;

  g_assert_true (profpipe_cursor_seek (cursor, 0));
  for (int column = 0; column < 3; column++) {
    g_autoptr (GError) error = NULL;
    g_assert_false (profpipe_cursor_get_decimal (cursor, column, 3, &value, &error));
    assert_contains (error->message,
                     test_format ("sample: line 2 (byte 10): column \"%c\"", 'a' + column));
    assert_contains (error->message, problems[column]);
  }
  g_assert_true (profpipe_cursor_get_decimal (cursor, 3, 3, &value, NULL));
  g_assert_cmpint (value, ==, 1737121829691286674);
  g_assert_true (profpipe_cursor_get_decimal (cursor, 4, 0, &value, NULL));
  g_assert_cmpint (value, ==, 1500);
  g_assert_false (profpipe_cursor_get_decimal (cursor, -1, 0, &value, NULL));
}

/* Appends a cell to a file's row, and returns the text that it should read as. */
static char *
draw_cell (GString *line)
{
  g_autofree char *text = draw_text ();
  g_autoptr (GString) cell = g_string_new (text);

  if (strpbrk (text, ",\"\r\n") != NULL || g_test_rand_int_range (0, 5) == 0) {
    g_string_replace (cell, "\"", "\"\"", 0);
    g_string_append_printf (line, ",\"%s\"", cell->str);
  } else {
    g_string_append_printf (line, ",%s", text);
  }
  return g_utf8_make_valid (text, -1);
}

static void
test_copying_equals_formatting (void)
{
  static const int columns[] = { 1, 2, 3, 4, -1, 2, 3, 1, 0 };
  g_autoptr (GRegex) blanks = g_regex_new ("\\A +| +\\z", 0, 0, NULL);
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < 1500; i++) {
    g_autoptr (GString) text = g_string_new ("k,a,b,c,d\nkey");
    g_auto (GStrv) cells = g_new0 (char *, 6);
    cells[0] = g_strdup ("key");
    for (guint column = 1; column < 5; column++)
      cells[column] = draw_cell (text);

    g_autoptr (ProfpipeTable) table = load (listener, g_string_append_c (text, '\n')->str, "k");
    g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
    g_autoptr (GString) copied = g_string_new (NULL);
    g_autoptr (GString) expected = g_string_new (NULL);
    g_assert_true (profpipe_cursor_seek (cursor, 0));
    profpipe_cursor_append_csv (cursor, copied, columns, G_N_ELEMENTS (columns));
    for (guint place = 0; place < G_N_ELEMENTS (columns); place++) {
      const char *cell = columns[place] < 0 ? "" : cells[columns[place]];
      g_autofree char *bare = g_regex_replace_literal (blanks, cell, -1, 0, "", 0, NULL);
      g_assert_cmpstr (read_cell (cursor, columns[place]), ==, bare);
      profpipe_append_csv_cell (g_string_append (expected, place > 0 ? "," : ""), cell, -1);
    }
    g_assert_cmpstr (copied->str, ==, expected->str);
  }
}

static const char *
copy_row (ProfpipeTable *table, guint32 row, const int *columns, gsize n_columns)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) copied = g_string_new (NULL);

  g_assert_true (profpipe_cursor_seek (cursor, row));
  profpipe_cursor_append_csv (cursor, copied, columns, n_columns);
  return test_format ("%s", copied->str);
}

/* A row that is spelt as it would be written is copied whole, unless it is the file's last. */
static void
test_copying_row_ends (void)
{
  static const char *const spellings[][2] = {
    { "add", "add" },
    { "\"add\"", "add" },
    { "", "" },
    { "\"\"", "" },
    { "007", "007" },
    { "-1.5", "-1.5" },
    { "\"12\"", "12" },
    { "=x", "'=x" },
    { "\"a,b\"", "\"a,b\"" },
    { " \"a,b\"", "\"a,b\"" },
    { "\"=a,b\"", "\"'=a,b\"" },
    { "p\"q", "\"p\"\"q\"" },
    { "\"p\"\"q\"", "\"p\"\"q\"" },
    { "\"x\ny\"", "\"x\ny\"" },
    { "算子", "算子" },
    { "\xff", REPLACED },
  };
  static const int columns[] = { 0, 1, 2, 3 };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint round = 0; round < 400; round++) {
    const char *const *b = DRAW (spellings), *const *c = DRAW (spellings);
    const char *const *d = DRAW (spellings);
    const char *row = test_format ("key,%s,%s,%s%s", b[0], c[0], d[0],
                                   round % 5 == 0   ? ",\n"
                                   : round % 2 == 0 ? "\r\n"
                                                    : "\n");
    g_autoptr (ProfpipeTable) table = load (listener, test_format ("a,b,c,d\n%s%s", row, row), "a");

    for (guint32 i = 0; i < 2; i++) {
      g_assert_cmpstr (copy_row (table, i, columns, 4), ==,
                       test_format ("key,%s,%s,%s", b[1], c[1], d[1]));
      g_assert_cmpstr (copy_row (table, i, columns + 2, 2), ==, test_format ("%s,%s", c[1], d[1]));
      g_assert_cmpstr (copy_row (table, i, columns + 1, 2), ==, test_format ("%s,%s", b[1], c[1]));
      g_assert_cmpstr (copy_row (table, i, (const int[]){ 1, 3 }, 2), ==,
                       test_format ("%s,%s", b[1], d[1]));
    }
  }
}

static void
test_copying_leaves_unnamed_cells (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeTable) table = load (listener, "a,b,,\n1,2,,\n1,2,note,\n1,2\n1,2,,\n", "a");

  g_assert_cmpstr (dump (table), ==, "a|b/1|2/1|2/1|2/1|2");
  for (guint32 row = 0; row < 4; row++) {
    g_assert_cmpstr (copy_row (table, row, (const int[]){ 0, 1 }, 2), ==, "1,2");
    g_assert_cmpstr (copy_row (table, row, (const int[]){ 1 }, 1), ==, "2");
  }
}

static void
test_writing (void)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (ProfpipeTable) table = load (listener, "a;b,c\n1,5;=x\n", "a");
  g_autoptr (ProfpipeOutput) output =
      profpipe_output_new (test_path ("."), "table.csv", listener->reporter, NULL);

  profpipe_table_add_row (table, (const char *[]){ "p\"q", NULL });
  profpipe_table_write_csv (table, output);
  g_assert_true (profpipe_output_commit (output, NULL));
  g_assert_cmpstr (test_read (test_path ("."), "table.csv"), ==,
                   "a,\"b,c\"\r\n1.5,'=x\r\n\"p\"\"q\",\r\n");
}

/* Lines inside a quoted cell look like rows, so some pieces begin at a wrong guess. */
static void
test_long_file (void)
{
  static const char *const names[] = { "plain", "a,b", "x\n1,2,3\n4,5,6\ny", "算子" };
  const guint n_rows = 90000;
  g_autoptr (Listener) listener = listener_new (3);
  g_autoptr (GString) text = g_string_new ("id,name,time\n");
  guint n_bad = 0;

  for (guint i = 0; i < n_rows; i++) {
    int oddity = g_test_rand_int_range (0, 20000);

    g_string_append_printf (text, "%u,\"%s\",%" G_GINT64_FORMAT "%s", i,
                            names[i % (i < n_rows - 9 ? 3 : 4)],
                            G_GINT64_CONSTANT (17364088836881779) + i, i % 2 ? "\r\n" : "\n");
    if (oddity < 3)
      g_string_append (text, (const char *[]){ "\n", "id,name,time\n", "1,2,3,4\n" }[oddity]);
    n_bad += oddity == 2;
  }

  g_autoptr (ProfpipeInput) input = listener_open (listener, text->str, (gssize) text->len);
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("long", NULL);
  g_assert_true (profpipe_table_load_csv (table, input, "id", NULL));
  g_assert_cmpuint (profpipe_table_get_n_rows (table), ==, n_rows);
  g_assert_cmpuint (test_count (listener->damage->str, "\n"), ==, n_bad);

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  profpipe_cursor_read_ahead (cursor);
  for (guint turn = 0; turn < n_rows; turn++) {
    guint row = turn % 100 == 0 ? (guint) g_test_rand_int_range (0, (int) turn + 1) : turn;
    gint64 id = 0, time = 0;

    g_assert_true (profpipe_cursor_seek (cursor, row));
    g_assert_true (profpipe_cursor_get_decimal (cursor, 0, 1, &id, NULL));
    g_assert_true (profpipe_cursor_get_integer (cursor, 2, &time));
    g_assert_cmpint (id, ==, 10 * (gint64) row);
    g_assert_cmpint (time, ==, G_GINT64_CONSTANT (17364088836881779) + row);
    g_assert_cmpstr (read_cell (cursor, 1), ==, names[row % (row < n_rows - 9 ? 3 : 4)]);
  }
}

void
add_table_tests (void)
{
  g_test_add_func ("/table/long-file", test_long_file);
  g_test_add_func ("/table/writing", test_writing);
  g_test_add_func ("/table/as-people-save-it", test_as_people_save_it);
  g_test_add_func ("/table/odd-rows", test_odd_rows);
  g_test_add_func ("/table/cut-at-every-byte", test_cut_at_every_byte);
  g_test_add_func ("/table/no-last-line-end", test_no_last_line_end);
  g_test_add_func ("/table/holes", test_holes);
  g_test_add_func ("/table/thousands-marks", test_thousands_marks);
  g_test_add_func ("/table/any-locale", test_any_locale);
  g_test_add_func ("/table/merging", test_merging);
  g_test_add_func ("/table/decimals", test_decimals);
  g_test_add_func ("/table/copying-equals-formatting", test_copying_equals_formatting);
  g_test_add_func ("/table/copying-row-ends", test_copying_row_ends);
  g_test_add_func ("/table/copying-leaves-unnamed-cells", test_copying_leaves_unnamed_cells);
}
