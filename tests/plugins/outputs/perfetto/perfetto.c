/* SPDX-License-Identifier: Apache-2.0 */
#include "decoder.h"

#include <glib/gstdio.h>

#define EPOCH 1736413971411629001LL

static ProfpipeSegment *
new_segment (const char *process_id, const char *process, const char *track_id, const char *track)
{
  ProfpipeSegment *segment = profpipe_segment_new ("test");

  profpipe_segment_add_track (segment, profpipe_segment_add_process (segment, process_id, process),
                              track_id, track);
  return segment;
}

static guint32
add (ProfpipeSegment *segment, ProfpipeKind kind, const char *name, gint64 start, gint64 duration,
     const char *arguments)
{
  guint32 row = profpipe_segment_add_event (
      segment, kind, PROFPIPE_ROLE_OTHER, profpipe_segment_get_n_tracks (segment) - 1,
      profpipe_segment_intern (segment, name, -1), start, duration);

  if (arguments != NULL) {
    g_autofree char *json = g_strdelimit (g_strdup (arguments), "'", '"');
    g_assert_true (profpipe_segment_set_arguments (segment, row, json, -1));
  }
  return row;
}

/* The products end with NULL. */
static const char *
convert (gpointer *products, const char *option, guint *n_compressed)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);

  for (; *products != NULL; products++)
    profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE,
                          *products);
  stage_run (harness, "perfetto", option, NULL);
  return decode_trace (test_format ("%s/trace.pftrace", profpipe_harness_get_output (harness)),
                       n_compressed);
}

static void
test_events (void)
{
  g_autoptr (ProfpipeSegment) segment = new_segment ("7", "Host", "8", "main");

  add (segment, PROFPIPE_KIND_SLICE, "inner", EPOCH, 1, NULL);
  add (segment, PROFPIPE_KIND_SLICE, "outer", EPOCH, 9,
       "{'n':-3,'x':0.5,'s':'a\\n\\u00e9','e':'','b':true,'l':[1],'big':18446744073709551616}");
  profpipe_segment_set_category (segment, 1, profpipe_segment_intern (segment, "op", -1));
  add (segment, PROFPIPE_KIND_INSTANT, "mark", EPOCH + 2, 0, NULL);
  add (segment, PROFPIPE_KIND_COUNTER, "HBM", EPOCH + 3, 0, "{'r':4,'w':'1.5','unit':'MB'}");
  add (segment, PROFPIPE_KIND_ANCHOR, "unseen", EPOCH + 4, 0, NULL);

  g_autoptr (ProfpipeOverlay) overlay = profpipe_overlay_new (segment, "scope");
  profpipe_overlay_set_text (overlay, 0, "net/\"1\"");
  g_assert_cmpstr (convert ((gpointer[]){ segment, overlay, NULL }, NULL, NULL), ==,
                   "Host/main#2 1736413971411629001+1 inner scope='net/\"1\"'\n"
                   "Host/main#2 1736413971411629003 mark\n"
                   "Host/HBM r#3 1736413971411629004 =4\n"
                   "Host/HBM w#4 1736413971411629004 =1.5\n"
                   "Host/main#2 1736413971411629001+9 outer [op] n=-3 x=0.5 s='a\né' e='' b=true "
                   "l='[1]' big='18446744073709551616'\n");
}

static void
test_arrows_and_hiding (void)
{
  g_autoptr (ProfpipeSegment) host = new_segment ("1", "Host", "0", "main");
  g_autoptr (ProfpipeSegment) device = new_segment ("gpu", NULL, "stream 7", NULL);
  g_autoptr (ProfpipeLinks) links = profpipe_links_new (PROFPIPE_LINK_OPERATOR, host, device);

  add (host, PROFPIPE_KIND_SLICE, "launch", -10, 5, NULL);
  add (host, PROFPIPE_KIND_ANCHOR, "", -8, 0, NULL);
  profpipe_segment_add_track (host, profpipe_segment_add_process (host, "2", "Driver"), "1", NULL);
  profpipe_segment_set_attribute (host, "hidden-process", "Driver");
  add (host, PROFPIPE_KIND_SLICE, "hidden", -9, 1, NULL);
  for (guint32 row = 0; row < 3; row++)
    profpipe_links_add (links, row, add (device, PROFPIPE_KIND_SLICE, "k", row * 10, 1, NULL), 0);
  profpipe_links_set_flow (links, "launch", "launch");
  /* The times move by 10, as Perfetto has no negative ones. */
  g_assert_cmpstr (convert ((gpointer[]){ host, device, links, NULL }, NULL, NULL), ==,
                   "Host/main#2 0+5 launch >2 >1\n"
                   "gpu/stream 7#4 10+1 k <1\n"
                   "gpu/stream 7#4 20+1 k <2\n"
                   "gpu/stream 7#4 30+1 k\n");
}

/* However slices overlap, each comes back with its own times. */
static void
test_lanes (void)
{
  for (guint round = 0; round < 6; round++) {
    g_autoptr (ProfpipeSegment) segment = new_segment ("1", "p", "1", "t");
    g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);
    guint n_compressed = 0;
    for (int i = 0; i < 600; i++) {
      int start = round == 0 ? i : g_test_rand_int_range (0, 20 << round);
      int duration = round == 0 ? 2000 - 2 * i : g_test_rand_int_range (0, 40);
      g_autofree char *name = g_strdup_printf ("%0*d", i % 300, i);
      add (segment, PROFPIPE_KIND_SLICE, name, start, duration, NULL);
      g_ptr_array_add (expected, g_strdup_printf (" %d+%d %s\n", start, duration, name));
    }

    const char *text = convert ((gpointer[]){ segment, NULL }, "compress=true", &n_compressed);
    g_assert_cmpuint (n_compressed, >, 0);
    g_assert_cmpuint (test_count (text, "\n"), ==, expected->len);
    g_assert_cmpuint (test_count (text, "#2 "), <, expected->len);
    for (guint i = 0; i < expected->len; i++)
      assert_contains (text, (char *) expected->pdata[i]);
  }
}

static const char *
convert_capture (const char *capture, guint *n_compressed)
{
  TestResult result = test_profpipe (capture, "-o", "out", "--hooks", "perfetto,trace-view");
  GStatBuf json;
  GStatBuf trace;

  assert_status (result, 0);
  g_assert_cmpint (g_stat (test_path ("out/trace_view.json"), &json), ==, 0);
  g_assert_cmpint (g_stat (test_path ("out/trace.pftrace"), &trace), ==, 0);
  g_assert_cmpint (trace.st_size * 3, <=, json.st_size);
  return decode_trace (test_path ("out/trace.pftrace"), n_compressed);
}

static void
test_capture (void)
{
  guint n_compressed = 0;
  const char *text = convert_capture (test_make_capture ("--kernels-per-step 40"), &n_compressed);
  const char *json = test_read (test_path ("out"), "trace_view.json");

  g_assert_cmpuint (n_compressed, ==, 0);
  g_assert_cmpuint (test_count (text, "+"), ==,
                    test_count (json, "\"ph\":\"X\"") + test_count (json, "\"ph\": \"X\""));
  g_assert_cmpuint (test_count (text, " <"), >, 120);
  g_assert_cmpuint (test_count (text, " <"), ==, test_count (text, " >"));
}

/* A kernel may be the end of one arrow from its operator and another from its launch. */
static void
test_loaded_flows (void)
{
  const char *trace =
      stage_write_json ("trace.json", "[{'ph':'X','name':'op','pid':1,'tid':1,'ts':1,'dur':1},"
                                      " {'ph':'X','name':'call','pid':1,'tid':2,'ts':2,'dur':1},"
                                      " {'ph':'X','name':'kernel','pid':2,'tid':3,'ts':5,'dur':1},"
                                      " {'ph':'s','cat':'a','id':1,'pid':1,'tid':1,'ts':1},"
                                      " {'ph':'f','cat':'a','id':1,'pid':2,'tid':3,'ts':5},"
                                      " {'ph':'s','cat':'b','id':1,'pid':1,'tid':2,'ts':2},"
                                      " {'ph':'f','cat':'b','id':1,'pid':2,'tid':3,'ts':5}]");
  TestResult result = test_profpipe (trace, "-o", "out", "--hooks", "perfetto");

  assert_status (result, 0);
  g_assert_cmpstr (decode_trace (test_path ("out/trace.pftrace"), NULL), ==,
                   "#2 1000+1000 op >1\n#3 2000+1000 call >2\n#5 5000+1000 kernel <2 <1\n");
}

/* Interning gains nothing on texts that never repeat. */
static void
test_unique_texts (void)
{
  g_autoptr (GString) json = g_string_new ("[");
  guint n_compressed = 0;

  for (int i = 0; i < 3000; i++)
    g_string_append_printf (json, "%s{'ph':'X','name':'k%0100d','pid':1,'tid':1,'ts':%d,'dur':1}",
                            i > 0 ? "," : "", i, i);
  const char *text = convert_capture (
      stage_write_json ("trace.json", g_string_append (json, "]")->str), &n_compressed);
  g_assert_cmpuint (n_compressed, >, 0);
  g_assert_cmpuint (test_count (text, "+1000 k"), ==, 3000);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/perfetto/events", test_events);
  g_test_add_func ("/perfetto/arrows-and-hiding", test_arrows_and_hiding);
  g_test_add_func ("/perfetto/lanes", test_lanes);
  g_test_add_func ("/perfetto/capture", test_capture);
  g_test_add_func ("/perfetto/loaded-flows", test_loaded_flows);
  g_test_add_func ("/perfetto/unique-texts", test_unique_texts);
  add_engine_tests ();
  return g_test_run ();
}
