/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-stage.h>

G_BEGIN_DECLS

/**
 * ProfpipeRegistry:
 *
 * The parsers, post-hooks and stock pipelines that are known by name.
 *
 * A plugin is a module `NAME.so` in a plugin folder, or a file `NAME.py` there that defines
 * `register(registry)`. A file `NAME.ini` there is a stock pipeline.
 */
#define PROFPIPE_TYPE_REGISTRY (profpipe_registry_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeRegistry, profpipe_registry, PROFPIPE, REGISTRY, GObject)

/**
 * PROFPIPE_PLUGIN_ABI:
 *
 * The number that a plugin must have been built with.
 */
#define PROFPIPE_PLUGIN_ABI 1

/**
 * PROFPIPE_PLUGIN:
 * @registry: a name for the [class@Profpipe.Registry] in the block that follows
 *
 * Begins a plugin's entry point, and records its ABI number. The block that follows calls
 * [method@Profpipe.Registry.add_stage] for each stage. A module has one.
 */
#define PROFPIPE_PLUGIN(registry)                                                                  \
  G_BEGIN_DECLS                                                                                    \
  PROFPIPE_API const guint profpipe_plugin_abi;                                                    \
  PROFPIPE_API void profpipe_plugin_register (ProfpipeRegistry *(registry));                       \
  G_END_DECLS                                                                                      \
  const guint profpipe_plugin_abi = PROFPIPE_PLUGIN_ABI;                                           \
  void profpipe_plugin_register (ProfpipeRegistry *(registry))

/**
 * profpipe_registry_new:
 *
 * Makes a registry and loads the plugins from `PROFPIPE_PLUGIN_PATH`, the user's folder and the
 * installation's, in that order. The first file of a name wins. The files that
 * `PROFPIPE_CRASHED_PLUGINS` lists, a line each, are passed over with a warning.
 *
 * Returns: (transfer full): the registry
 */
PROFPIPE_API ProfpipeRegistry *profpipe_registry_new (void);

/**
 * profpipe_registry_get_warnings:
 * @self: a registry
 *
 * Lists the files and names that were passed over, each with its cause.
 *
 * Returns: (array zero-terminated=1) (transfer none): the messages
 */
PROFPIPE_API const char *const *profpipe_registry_get_warnings (ProfpipeRegistry *self);

/**
 * profpipe_registry_add_stage:
 * @self: a registry
 * @name: lower-case letters, digits and hyphens
 * @type: a class that implements [iface@Profpipe.Parser] or [iface@Profpipe.PostHook]
 *
 * Makes a stage known. A name that is wrong or taken gives a warning instead.
 *
 * Returns: whether the stage was added
 */
PROFPIPE_API gboolean profpipe_registry_add_stage (ProfpipeRegistry *self, const char *name,
                                                   GType type);

/**
 * profpipe_registry_list_stages:
 * @self: a registry
 *
 * Lists the stages by name.
 *
 * Returns: (array zero-terminated=1) (transfer full): the names, sorted
 */
PROFPIPE_API char **profpipe_registry_list_stages (ProfpipeRegistry *self);

/**
 * profpipe_registry_describe:
 * @self: a registry
 * @name: a stage's name
 * @type: (out) (optional): its class, whose properties are its options
 * @module: (out) (optional) (nullable) (transfer none) (type filename): the file that it came from
 * @error: names the closest known stage
 *
 * Describes a stage with its default options.
 *
 * Returns: (transfer full): the description
 */
PROFPIPE_API ProfpipeDescription *profpipe_registry_describe (ProfpipeRegistry *self,
                                                              const char *name, GType *type,
                                                              const char **module, GError **error);

/**
 * profpipe_registry_find_captures:
 * @self: a registry
 * @path: (type filename): a capture, or a folder that holds some
 * @error: says what was looked for, if nothing is found
 *
 * Probes @path and, if no parser knows it, what lies below it. Results of earlier runs are passed
 * over.
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer full): real paths, in order
 */
PROFPIPE_API char **profpipe_registry_find_captures (ProfpipeRegistry *self, const char *path,
                                                     GError **error);

/**
 * profpipe_list_plugin_folders:
 *
 * Lists the folders in which plugins and stock pipelines are sought, in order.
 *
 * Returns: (array zero-terminated=1) (element-type filename) (transfer full): the paths
 */
PROFPIPE_API char **profpipe_list_plugin_folders (void);

/**
 * profpipe_get_active_plugin: (skip)
 *
 * Tells which plugin the calling thread is loading, describing or probing with. A program's handler
 * of fatal signals may call it, to name the file.
 *
 * Returns: (nullable): the module's path
 */
PROFPIPE_API const char *profpipe_get_active_plugin (void);

G_END_DECLS
