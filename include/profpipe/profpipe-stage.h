/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-context.h>
#include <profpipe/profpipe-description.h>

G_BEGIN_DECLS

/**
 * ProfpipeParser:
 *
 * A stage that adds products: a source reads the capture, and a deriving parser reads products.
 *
 * Its writable properties are its options. Each run makes its own instance and calls it on a thread
 * of its own.
 */
#define PROFPIPE_TYPE_PARSER (profpipe_parser_get_type ())
PROFPIPE_API
G_DECLARE_INTERFACE (ProfpipeParser, profpipe_parser, PROFPIPE, PARSER, GObject)

/**
 * ProfpipeConfidence:
 * @PROFPIPE_CONFIDENCE_NONE: the capture is not of this kind
 * @PROFPIPE_CONFIDENCE_FALLBACK: it can be read, if no other parser knows it better
 * @PROFPIPE_CONFIDENCE_PART: it is one file of a larger capture. It is read if the user names it,
 *   but a search for captures passes over it
 * @PROFPIPE_CONFIDENCE_LIKELY: it looks like this kind
 * @PROFPIPE_CONFIDENCE_CERTAIN: it has a mark that only this kind has
 *
 * How sure a probe is.
 */
typedef enum {
  PROFPIPE_CONFIDENCE_NONE = 0,
  PROFPIPE_CONFIDENCE_FALLBACK = 25,
  PROFPIPE_CONFIDENCE_PART = 40,
  PROFPIPE_CONFIDENCE_LIKELY = 50,
  PROFPIPE_CONFIDENCE_CERTAIN = 100,
} ProfpipeConfidence;

/**
 * ProfpipeParserInterface::describe:
 * @self: a parser whose options are set
 * @description: the description to fill in
 *
 * Lists what the parser needs, wants and gives.
 */

/**
 * ProfpipeParserInterface::probe:
 * @self: a parser
 * @context: names the capture
 * @cancellable: (nullable): stops the probe
 * @error: why the capture is not of this kind, if that is worth telling
 *
 * Says quickly whether the path is *one* capture of the parser's kind. It is asked of every file
 * and folder in a search. Without it, the parser runs only where a pipeline names it.
 *
 * Returns: how sure it is
 */

/**
 * ProfpipeParserInterface::parse:
 * @self: a parser
 * @context: the capture and the products
 * @cancellable: (nullable): cancelled at a timeout or an interruption
 * @error: the cause of a failure; %PROFPIPE_ERROR_ABSENT skips the parser instead
 *
 * Adds the products.
 *
 * Returns: whether it succeeded
 */

/**
 * ProfpipeParserInterface:
 * @parent_iface: the parent interface
 * @describe: lists what the parser needs, wants and gives
 * @probe: says whether the path is a capture of its kind; optional
 * @parse: adds the products
 *
 * The functions of a parser.
 */
struct _ProfpipeParserInterface {
  GTypeInterface parent_iface;

  void (*describe) (ProfpipeParser *self, ProfpipeDescription *description);
  ProfpipeConfidence (*probe) (ProfpipeParser *self, ProfpipeContext *context,
                               GCancellable *cancellable, GError **error);
  gboolean (*parse) (ProfpipeParser *self, ProfpipeContext *context, GCancellable *cancellable,
                     GError **error);
};

/**
 * ProfpipePostHook:
 *
 * A stage that reads products and writes files. Its writable properties are its options.
 */
#define PROFPIPE_TYPE_POST_HOOK (profpipe_post_hook_get_type ())
PROFPIPE_API
G_DECLARE_INTERFACE (ProfpipePostHook, profpipe_post_hook, PROFPIPE, POST_HOOK, GObject)

/**
 * ProfpipePostHookInterface::describe:
 * @self: a hook whose options are set
 * @description: the description to fill in
 *
 * Lists what the hook needs, wants and writes.
 */

/**
 * ProfpipePostHookInterface::run:
 * @self: a hook
 * @context: the products and the result folder
 * @cancellable: (nullable): cancelled at a timeout or an interruption
 * @error: the cause of a failure; %PROFPIPE_ERROR_ABSENT skips the hook instead
 *
 * Writes the files.
 *
 * Returns: whether it succeeded
 */

/**
 * ProfpipePostHookInterface:
 * @parent_iface: the parent interface
 * @describe: lists what the hook needs, wants and writes
 * @run: writes the files
 *
 * The functions of a post-hook.
 */
struct _ProfpipePostHookInterface {
  GTypeInterface parent_iface;

  void (*describe) (ProfpipePostHook *self, ProfpipeDescription *description);
  gboolean (*run) (ProfpipePostHook *self, ProfpipeContext *context, GCancellable *cancellable,
                   GError **error);
};

/**
 * PROFPIPE_OPTION_PATH: (value 256)
 *
 * A flag for a string property that names a file or a folder. The stage gets an absolute path: a
 * relative one starts at the pipeline file that has it, or else at the working directory.
 */
#define PROFPIPE_OPTION_PATH ((GParamFlags) (1 << G_PARAM_USER_SHIFT))

/**
 * profpipe_add_option: (skip)
 * @object_class: the class of a stage that has no property functions of its own
 * @offset: where the instance keeps the value
 * @spec: a boolean, int, uint, int64, double, enum or string property; its blurb is its manual
 *
 * Installs a property that is stored in a member of the instance. The member starts with the
 * default, and a string is freed with the instance.
 */
PROFPIPE_API void profpipe_add_option (GObjectClass *object_class, gsize offset, GParamSpec *spec);

/**
 * PROFPIPE_DEFINE_PARSER:
 * @TypeName: a struct that begins with a `GObject`
 * @type_name: the same name in lower case, with underscores
 * @add_options: takes the `GObjectClass` and calls [func@Profpipe.add_option]; or %NULL
 * @on_describe: see [vfunc@Profpipe.Parser.describe]
 * @on_probe: see [vfunc@Profpipe.Parser.probe]; or %NULL
 * @on_parse: see [vfunc@Profpipe.Parser.parse]
 *
 * Defines `type_name_get_type()` for a parser.
 */
#define PROFPIPE_DEFINE_PARSER(TypeName, type_name, add_options, on_describe, on_probe, on_parse)  \
  static void type_name##_interface_init (gpointer table, gpointer data G_GNUC_UNUSED)             \
  {                                                                                                \
    ProfpipeParserInterface *iface = (ProfpipeParserInterface *) table;                            \
    iface->describe = on_describe;                                                                 \
    iface->probe = on_probe;                                                                       \
    iface->parse = on_parse;                                                                       \
  }                                                                                                \
  PROFPIPE_DEFINE_STAGE_ (TypeName, type_name, PROFPIPE_TYPE_PARSER, add_options)

/**
 * PROFPIPE_DEFINE_POST_HOOK:
 * @TypeName: a struct that begins with a `GObject`
 * @type_name: the same name in lower case, with underscores
 * @add_options: takes the `GObjectClass` and calls [func@Profpipe.add_option]; or %NULL
 * @on_describe: see [vfunc@Profpipe.PostHook.describe]
 * @on_run: see [vfunc@Profpipe.PostHook.run]
 *
 * Defines `type_name_get_type()` for a post-hook.
 */
#define PROFPIPE_DEFINE_POST_HOOK(TypeName, type_name, add_options, on_describe, on_run)           \
  static void type_name##_interface_init (gpointer table, gpointer data G_GNUC_UNUSED)             \
  {                                                                                                \
    ProfpipePostHookInterface *iface = (ProfpipePostHookInterface *) table;                        \
    iface->describe = on_describe;                                                                 \
    iface->run = on_run;                                                                           \
  }                                                                                                \
  PROFPIPE_DEFINE_STAGE_ (TypeName, type_name, PROFPIPE_TYPE_POST_HOOK, add_options)

#ifndef __GI_SCANNER__
/* The common part of the two macros above. Class names are global to the process, and plugins know
 * nothing of each other, so a name that is taken or too short gains a suffix. */
#define PROFPIPE_DEFINE_STAGE_(TypeName, type_name, interface_type, add_options)                   \
  static void type_name##_class_init (gpointer klass, gpointer data G_GNUC_UNUSED)                 \
  {                                                                                                \
    void (*const add) (GObjectClass *) = add_options;                                              \
    if (add != NULL)                                                                               \
      add ((GObjectClass *) klass);                                                                \
  }                                                                                                \
  GType type_name##_get_type (void)                                                                \
  {                                                                                                \
    static gsize id;                                                                               \
    if (g_once_init_enter (&id)) {                                                                 \
      const GInterfaceInfo info = { type_name##_interface_init, NULL, NULL };                      \
      char *name = sizeof #TypeName > 3 && g_type_from_name (#TypeName) == G_TYPE_INVALID          \
                       ? g_strdup (#TypeName)                                                      \
                       : g_strdup_printf ("%s-%p", #TypeName, (void *) &id);                       \
      GType type = g_type_register_static_simple (G_TYPE_OBJECT, name, sizeof (GObjectClass),      \
                                                  type_name##_class_init, sizeof (TypeName), NULL, \
                                                  G_TYPE_FLAG_FINAL);                              \
      g_free (name);                                                                               \
      g_type_add_interface_static (type, interface_type, &info);                                   \
      g_once_init_leave (&id, type);                                                               \
    }                                                                                              \
    return id;                                                                                     \
  }
#endif

G_END_DECLS
