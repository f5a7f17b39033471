/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "pipeline/folder-private.h"

typedef struct {
  char *name;
  GType type;
  const char *module; /* NULL for a program's own stage */
  ProfpipeDescription
      *description; /* with the default options; see profpipe_stage_kind_describe() */
} ProfpipeStageKind;

ProfpipeDescription *profpipe_stage_kind_describe (ProfpipeStageKind *kind);

/* The kinds of stage in the order in which they were found. */
GPtrArray *profpipe_registry_get_kinds (ProfpipeRegistry *self);
ProfpipeStageKind *profpipe_registry_find_kind (ProfpipeRegistry *self, const char *name,
                                                GError **error);

/* The path of the first stock pipeline, by name, that names `parser`; or NULL. */
const char *profpipe_registry_find_stock (ProfpipeRegistry *self, const char *parser);

/* Returns the parser that is surest of `capture`. Of equals, the one found first wins. */
ProfpipeStageKind *profpipe_registry_probe (ProfpipeRegistry *self, const char *capture,
                                            GError **error);

/* A plugin's file. It stays loaded, and its entry point is called once in a process. */
typedef struct {
  char *path;
  goffset size;
  GArray *stages; /* of ProfpipeStageKind, without descriptions */
} ProfpipeModule;

/* Returns the process's module of that file name, which may stem from another folder. */
const ProfpipeModule *profpipe_modules_load (const char *path, ProfpipeRegistry *registry,
                                             GError **error);

/* If this thread is in a module's entry point, notes the stage for it and returns TRUE. */
gboolean profpipe_modules_collect (const char *name, GType type);

/* Marks this thread as being in the code of the plugin that `type` came from, if any, until the
 * g_auto() variable that takes the result goes out of scope. */
typedef struct {
  const char *outer;
} ProfpipeVisit;

ProfpipeVisit profpipe_modules_visit (GType type);
void profpipe_modules_leave (ProfpipeVisit *visit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ProfpipeVisit, profpipe_modules_leave)

/* Names the captures of other sources that lie in a folder which is itself a capture, and that the
 * run into `results` has not read. */
char **profpipe_registry_list_neighbours (ProfpipeRegistry *self, const char *capture,
                                          ProfpipeFolder *results);

/* As profpipe_registry_find_captures(). The folders that it cannot open go to `closed`, and each
 * capture's real path and ProfpipeStageKind to `sources`. Both may be NULL. */
char **profpipe_registry_search (ProfpipeRegistry *self, const char *path, GPtrArray *closed,
                                 GHashTable *sources, GError **error);
