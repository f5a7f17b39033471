/* SPDX-License-Identifier: Apache-2.0 */
/* Past a limit the refusal is clear, and needs little memory and time. */
#include "inputs.h"

/* AddressSanitizer reserves terabytes of address space, so there it keeps the cap itself. */
#ifdef __SANITIZE_ADDRESS__
#define CAP_MEMORY "export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=400:quarantine_size_mb=16"
#else
#define CAP_MEMORY "ulimit -d 400000"
#endif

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
  { "size/event", "t.json", "[" EVENT ",{\"name\":\"", 'a', 65 << 20, "\"}," EVENT "]",
    "past the limit of 64 MiB", 3 },
  { "size/row", "1_kernel_trace.csv",
    "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n" ROW "K,1,1,1,",
    'a', 65 << 20, ",1,2\n" ROW, "past the limit of 64 MiB", 3 },
};

static TestResult
run_capped (void)
{
  return inputs_shell (CAP_MEMORY "; ulimit -t 30; \"$0\" in -o out --jobs 2");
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
  if (self->status == 3)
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

void
inputs_add_limit_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (test_format ("/inputs/limits/%s", cases[i].name), &cases[i], test_case);
  g_test_add_func ("/inputs/limits/unpacking", test_unpacking);
}
