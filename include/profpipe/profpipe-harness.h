/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-registry.h>

G_BEGIN_DECLS

/**
 * ProfpipeHarness:
 *
 * Runs one parser or hook at a time, on the calling thread, for tests.
 *
 * Products and reports add up from one stage to the next. Files go to a temporary folder, which is
 * removed with the harness.
 */
#define PROFPIPE_TYPE_HARNESS (profpipe_harness_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeHarness, profpipe_harness, PROFPIPE, HARNESS, GObject)

/**
 * profpipe_harness_new:
 * @registry: (nullable): the known stages; without one, the plugins are loaded
 * @capture: (type filename) (nullable): the capture; without one, an empty temporary folder
 *
 * Makes a harness.
 *
 * Returns: (transfer full): the harness
 */
PROFPIPE_API ProfpipeHarness *profpipe_harness_new (ProfpipeRegistry *registry,
                                                    const char *capture);

/**
 * profpipe_harness_get_context:
 * @self: a harness
 *
 * Gets a context that sees and may add every product. Use it to feed a stage, and to read the
 * timeline, the tables and the summary (with `health`) afterwards.
 *
 * Returns: (transfer none): the context
 */
PROFPIPE_API ProfpipeContext *profpipe_harness_get_context (ProfpipeHarness *self);

/**
 * profpipe_harness_probe:
 * @self: a harness
 * @parser: a parser's name
 * @error: the cause of a failure
 *
 * Asks a parser whether the capture is of its kind.
 *
 * Returns: how sure it is
 */
PROFPIPE_API ProfpipeConfidence profpipe_harness_probe (ProfpipeHarness *self, const char *parser,
                                                        GError **error);

/**
 * profpipe_harness_run:
 * @self: a harness
 * @stage: the name of a parser or hook
 * @options: (array zero-terminated=1) (nullable): `key=value` texts; `steps=2,3` selects steps,
 *   for later stages too
 * @error: the stage's error; %PROFPIPE_ERROR_ABSENT if it was skipped
 *
 * Runs one stage.
 *
 * Returns: whether it succeeded
 */
PROFPIPE_API gboolean profpipe_harness_run (ProfpipeHarness *self, const char *stage,
                                            const char *const *options, GError **error);

/**
 * profpipe_harness_is_damaged:
 * @self: a harness
 *
 * Tells whether any stage has reported damage.
 *
 * Returns: whether a real run would exit with 3
 */
PROFPIPE_API gboolean profpipe_harness_is_damaged (ProfpipeHarness *self);

/**
 * profpipe_harness_get_output:
 * @self: a harness
 *
 * Gets the folder that holds the hooks' files.
 *
 * Returns: (type filename): its path
 */
PROFPIPE_API const char *profpipe_harness_get_output (ProfpipeHarness *self);

G_END_DECLS
