/* SPDX-License-Identifier: Apache-2.0 */
#include "stages.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
  GObject parent_instance;
  char *fault;
  char *file;
} Faulty;

typedef Faulty FaultyParser;
typedef Faulty FaultyHook;

static void
add_options (GObjectClass *class)
{
  profpipe_add_option (
      class, G_STRUCT_OFFSET (Faulty, fault),
      g_param_spec_string ("fault", NULL,
                           "fail, hang, crash, exit, exhaust, shrink, cut, linger, leak or chatter",
                           "fail", G_PARAM_READWRITE));
  profpipe_add_option (
      class, G_STRUCT_OFFSET (Faulty, file),
      g_param_spec_string ("file", NULL, "What a hook writes", "faulty.txt", G_PARAM_READWRITE));
}

/* The process is to die as it would without a sanitizer, but to leave no core file. */
static void
expect_death (int number)
{
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  signal (number, SIG_DFL);
}

static void
read_shrunken_file (ProfpipeContext *context)
{
  g_autofree char *filler = g_strnfill (1 << 20, 'x');
  gsize size = 0;

  g_assert_true (g_file_set_contents ("shrinking", filler, -1, NULL));
  g_autofree char *path = g_canonicalize_filename ("shrinking", NULL);
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_BINARY, NULL);
  const volatile char *data = profpipe_input_get_data (input, &size);
  g_assert_no_errno (truncate (path, 0));
  g_assert_true (data[size / 2] == 'x');
}

/* Starts a program, and prints the ids of both processes once there is something to interrupt. */
static void
start_child (void)
{
  GSubprocess *child = g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "sleep", "120", NULL);

  printf ("%d %s\n", getpid (), g_subprocess_get_identifier (child));
  fflush (stdout);
}

static gboolean
misbehave (const Faulty *self, ProfpipeContext *context, GError **error)
{
  if (g_str_equal (self->fault, "chatter")) {
    puts ("{\"event\":\"end\",\"exit\":4} chatter");
    return TRUE;
  }
  if (g_str_equal (self->fault, "cut"))
    return truncate (profpipe_context_get_capture (context), 100) == 0;
  if (g_str_equal (self->fault, "leak"))
    return g_strdup ("never freed") != NULL;
  if (g_str_equal (self->fault, "crash")) {
    expect_death (SIGSEGV);
    raise (SIGSEGV);
  } else if (g_str_equal (self->fault, "exit")) {
    _Exit (EXIT_SUCCESS);
  } else if (g_str_equal (self->fault, "exhaust")) {
    volatile gsize size = G_MAXSIZE / 4;

    g_free (g_malloc (size));
  } else if (g_str_equal (self->fault, "shrink")) {
    read_shrunken_file (context);
  } else if (g_str_equal (self->fault, "linger")) {
    start_child ();
  }
  while (g_str_equal (self->fault, "hang") || g_str_equal (self->fault, "linger"))
    pause ();
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "failed to order");
  return FALSE;
}

static void
describe_parser (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, "trouble");
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  if (g_str_has_suffix (profpipe_context_get_capture (context), "/shrinks-when-probed"))
    read_shrunken_file (context);
  return PROFPIPE_CONFIDENCE_NONE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return misbehave ((Faulty *) parser, context, error);
}

PROFPIPE_DEFINE_PARSER (FaultyParser, faulty_parser, add_options, describe_parser, probe, parse)

static void
describe_hook (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((Faulty *) hook)->file);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const Faulty *self = (Faulty *) hook;
  ProfpipeOutput *output = profpipe_context_create_output (context, self->file, error);
  /* More than any buffer holds, so that a half-written file exists. */
  g_autofree char *half = g_strnfill (1 << 18, 'x');

  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, half);
  return misbehave (self, context, error);
}

PROFPIPE_DEFINE_POST_HOOK (FaultyHook, faulty_hook, add_options, describe_hook, run)
