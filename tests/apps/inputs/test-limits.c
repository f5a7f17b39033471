/* SPDX-License-Identifier: Apache-2.0 */
/* Past a limit the refusal is clear, and needs little memory and time. */
#include "inputs.h"

#define EVENT "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"good\",\"ts\":5,\"dur\":1}"
#define DISPATCH "{\"start_timestamp\":1,\"end_timestamp\":2,\"dispatch_info\":{\"kernel_id\":1}}"
#define ROW "\"KERNEL_DISPATCH\",1,1,1,\"good\",1,2\n"

/* The file is `head`, then `size` times `filler`, then `tail`. */
typedef struct {
  const char *name, *file, *head;
  char filler;
  gsize size;
  const char *tail, *message;
  int status;
} Case;

static const Case cases[] = {
  { "nesting/trace", "t.json", "[" EVENT ",{\"args\":", '[', 1 << 20, "," EVENT "]",
    "nesting is past the limit of 512 levels", 3 },
  { "nesting/rocprofv3", "1_results.json",
    "{\"rocprofiler-sdk-tool\":[{\"kernel_symbols\":[{\"kernel_id\":1,\"kernel_name\":\"good\"}],"
    "\"buffer_records\":{\"kernel_dispatch\":[" DISPATCH ",{\"size\":",
    '[', 1 << 20, "," DISPATCH "]}}]}", "nesting is past the limit of 512 levels", 3 },
  { "nesting/minddata", "pipeline_profiling_0.json", "{\"op_info\":", '[', 1 << 20, "",
    "nesting is past the limit of 512 levels", 1 },
  { "nesting/no-source", "t.json", "", '[', 1 << 20, "",
    "byte 512: nesting is past the limit of 512 levels", 1 },
  { "nesting/events", "t.json", "{\"traceEvents\":", '[', 1 << 20, "",
    "nesting is past the limit of 512 levels", 1 },
  { "size/stack", "s.folded", "main;good 2\nmain;rest 1\n", 'a', 17 << 20, " 1\n",
    "past the limit of 16 MiB", 3 },
  { "size/event", "t.json", "[" EVENT ",{\"name\":\"", 'a', 65 << 20, "\"}," EVENT "]",
    "past the limit of 64 MiB", 3 },
  { "size/row", "1_kernel_trace.csv",
    "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n" ROW "K,1,1,1,",
    'a', 65 << 20, ",1,2\n" ROW, "past the limit of 64 MiB", 3 },
};

static TestResult
run_capped (void)
{
  return inputs_shell (TEST_CAPS "\"$0\" in -o out --jobs 2");
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *filling = g_strnfill (self->size, self->filler);
  g_autofree char *text = g_strconcat (self->head, filling, self->tail, NULL);

  test_write (test_format ("in/%s", self->file), text, -1);
  TestResult result = run_capped ();
  assert_status (result, self->status);
  assert_contains (result.err, self->file);
  assert_contains (result.err, self->message);
  if (g_str_has_suffix (self->file, ".folded"))
    assert_contains (test_read (test_path ("out"), "stacks.folded"), "main;good 2\n");
  else if (self->status == 3)
    assert_contains (test_read (test_path ("out"), "kernel_stats.csv"), "\ngood,2,");
}

/* Members of gzip add up: these 4 MB stand for 4 GiB. */
static void
test_unpacking (void)
{
  test_write ("head", "{\"schemaVersion\":1,\"traceEvents\":[" EVENT, -1);
  TestResult result =
      inputs_shell ("head -c 8M /dev/zero | tr '\\0' ' ' | gzip >blank && gzip <head >in && "
                    "cat $(yes blank | head -512) >>in");
  assert_status (result, 0);

  /* The ratio is that of the part read so far, so the refusal comes long before the end. */
  result = run_capped ();
  assert_status (result, 1);
  assert_contains (result.err, "unpacks past the limit of 500 times its size");
}

/* No probe takes any of these, and the message says why. */
static void
test_causes (void)
{
  static const char *const causes[][2] = {
    { "yes '{\"a\":' | head -9999", "nesting is past the limit of 512 levels" },
    { "yes [ | head -9999 | gzip", "nesting is past the limit of 512 levels" },
    { "true", "the file is empty" },
    { "echo '[]' | gzip | head -c 11", "the gzip data is cut short" },
    { "head -c 8M /dev/zero | gzip >zeros; cat $(yes zeros | head -512)",
      "it unpacks past the limit of 500 times its size" },
    { "printf '\\4\\42\\115\\30 and more'", "it is packed with lz4" },
    { "echo '[]' | gzip | gzip", "it is packed with gzip twice" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++) {
    assert_status (inputs_shell (test_format ("(%s) >in", causes[i][0])), 0);

    TestResult result = run_capped ();
    assert_status (result, 1);
    assert_contains (result.err, "/in: ");
    assert_contains (result.err, causes[i][1]);
    assert_lacks (result.err, "no capture found");
  }
}

void
inputs_add_limit_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (test_format ("/inputs/limits/%s", cases[i].name), &cases[i], test_case);
  g_test_add_func ("/inputs/limits/unpacking", test_unpacking);
  g_test_add_func ("/inputs/limits/causes", test_causes);
}
