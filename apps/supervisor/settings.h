/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The flags that say what to run, and on what. All text is the command line's own bytes. */
typedef struct {
  char **captures;
  char *output;
  char *pipeline_file;
  char *steps, *step_marker;
  char **assignments;
  char **hooks;
  const char *const *optional_hooks; /* added where they are installed and can run */
  gboolean pretty;
  guint jobs;     /* 0 for one per processor */
  guint64 memory; /* bytes for all processes of one machine; 0 for most of what is free */
  gboolean redo;
} AppSettings;

void app_settings_clear (AppSettings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AppSettings, app_settings_clear)

/* Adds the flags of these long names, or with NULL all of them, to a context as its main group.
 * They fill in `self`. */
void app_settings_add_flags (AppSettings *self, GOptionContext *context, const char *const *names);

/* Reads a size above 0 with its unit, such as 500M or 1.5G. */
gboolean app_parse_size (const char *text, guint64 *size);

/* Lays the flags over a pipeline, and checks the outcome. */
gboolean app_settings_apply (const AppSettings *self, ProfpipePipeline *pipeline, GError **error);
