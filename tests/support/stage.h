/* SPDX-License-Identifier: Apache-2.0 */
/* Short forms for tests that run the bundled stages in a harness. */
#pragma once

#include <profpipe/profpipe.h>

#include "support.h"

/* Runs a stage that must succeed. The options end with NULL. */
#define stage_run(harness, stage, ...)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (GError) stage_error = NULL;                                                         \
    profpipe_harness_run (harness, stage, (const char *[]){ __VA_ARGS__ }, &stage_error);          \
    g_assert_no_error (stage_error);                                                               \
  }                                                                                                \
  G_STMT_END

static inline void
stage_fails (ProfpipeHarness *harness, const char *stage, const char *option, ProfpipeError code,
             const char *message)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (profpipe_harness_run (harness, stage, (const char *[]){ option, NULL }, &error));
  g_assert_error (error, PROFPIPE_ERROR, (int) code);
  assert_contains (error->message, message);
}

static inline ProfpipeConfidence
stage_probe (const char *parser, const char *path)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, path);

  return profpipe_harness_probe (harness, parser, NULL);
}

static inline const char *
stage_read (ProfpipeHarness *harness, const char *name)
{
  return test_read (profpipe_harness_get_output (harness), name);
}

/* The `health` list of the summary, as JSON. */
static inline const char *
stage_health (ProfpipeHarness *harness)
{
  g_autoptr (JsonNode) summary =
      profpipe_context_dup_summary (profpipe_harness_get_context (harness));
  g_autofree char *text =
      json_to_string (json_object_get_member (json_node_get_object (summary), "health"), FALSE);

  return test_format ("%s", text);
}

/* Writes JSON that is given with ' for ". */
static inline const char *
stage_write_json (const char *name, const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  return test_write (name, json, -1);
}
