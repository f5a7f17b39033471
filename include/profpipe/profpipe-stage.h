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
 * ProfpipeParserInterface:
 * @parent_iface: the parent interface
 * @describe: lists what the parser needs, wants and gives; its options are set by then
 * @probe: says quickly whether the path is *one* capture of its kind; optional
 * @parse: adds the products, or fails. %PROFPIPE_ERROR_ABSENT skips the parser instead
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
 * ProfpipePostHookInterface:
 * @parent_iface: the parent interface
 * @describe: lists what the hook needs, wants and writes; its options are set by then
 * @run: writes the files, or fails. %PROFPIPE_ERROR_ABSENT skips the hook instead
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
 * profpipe_add_option: (skip)
 * @object_class: the class of a stage that has no property functions of its own
 * @offset: where the instance keeps the value
 * @spec: a boolean, int, uint, int64, double, enum or string property; its blurb is its manual
 *
 * Installs a property that is stored in a member of the instance. The member starts with the
 * default, and a string is freed with the instance.
 */
PROFPIPE_API void profpipe_add_option (GObjectClass *object_class, gsize offset, GParamSpec *spec);

#ifndef __GI_SCANNER__
/* The common part of the two macros below. */
#define PROFPIPE_DEFINE_STAGE_(TypeName, type_name, interface_type, add_options)                   \
  typedef GObjectClass TypeName##Class;                                                            \
  G_DEFINE_FINAL_TYPE_WITH_CODE (                                                                  \
      TypeName, type_name, G_TYPE_OBJECT,                                                          \
      G_IMPLEMENT_INTERFACE (interface_type, type_name##_interface_init))                          \
  static void type_name##_init (TypeName *self G_GNUC_UNUSED)                                      \
  {                                                                                                \
  }                                                                                                \
  static void type_name##_class_init (TypeName##Class *klass)                                      \
  {                                                                                                \
    void (*const add) (GObjectClass *) = add_options;                                              \
    if (add != NULL)                                                                               \
      add (klass);                                                                                 \
  }

/* Defines type_name_get_type() for a parser. TypeName is a struct that begins with a GObject.
 * add_options calls profpipe_add_option(); it and probe may be NULL. */
#define PROFPIPE_DEFINE_PARSER(TypeName, type_name, add_options, describe_func, probe_func,        \
                               parse_func)                                                         \
  static void type_name##_interface_init (ProfpipeParserInterface *iface)                          \
  {                                                                                                \
    iface->describe = describe_func;                                                               \
    iface->probe = probe_func;                                                                     \
    iface->parse = parse_func;                                                                     \
  }                                                                                                \
  PROFPIPE_DEFINE_STAGE_ (TypeName, type_name, PROFPIPE_TYPE_PARSER, add_options)

/* Defines type_name_get_type() for a post-hook, as PROFPIPE_DEFINE_PARSER() does for a parser. */
#define PROFPIPE_DEFINE_POST_HOOK(TypeName, type_name, add_options, describe_func, run_func)       \
  static void type_name##_interface_init (ProfpipePostHookInterface *iface)                        \
  {                                                                                                \
    iface->describe = describe_func;                                                               \
    iface->run = run_func;                                                                         \
  }                                                                                                \
  PROFPIPE_DEFINE_STAGE_ (TypeName, type_name, PROFPIPE_TYPE_POST_HOOK, add_options)
#endif

G_END_DECLS
