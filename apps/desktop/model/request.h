/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>

/* A path that the user wants to open. */
typedef struct {
  char *path;
  char *pipeline; /* the text of a pipeline file; NULL for anything else */
  char *output;   /* the result folder; NULL if the pipeline file names its own */
} Request;

/* Looks at the path on a thread, as it may lie on a slow mount. A path that cannot be read counts
 * as a capture, so that the command line says what is wrong with it. */
void request_new_async (const char *path, GCancellable *cancellable, GAsyncReadyCallback callback,
                        gpointer data);
Request *request_new_finish (GAsyncResult *result, GError **error);
void request_free (Request *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Request, request_free)

GStrv request_get_command (const Request *self, const char *program);
