/* SPDX-License-Identifier: Apache-2.0 */
#include "kernel-classes.h"

#include <string.h>

#include "data-files.h"

static const char *const class_names[] = {
  "other",     "communication", "copy",      "product",     "convolution",
  "attention", "norm",          "softmax",   "elementwise", "reduction",
  "layout",    "embedding",     "optimizer", "fill",        NULL,
};

G_STATIC_ASSERT (G_N_ELEMENTS (class_names) == KERNEL_CLASS_FILL + 2);

typedef struct {
  GRegex *pattern;
  KernelClass kernel_class;
} Rule;

struct KernelClasses {
  GArray *rules;
  guint n_deciding; /* the rules after these give compute, as no match does */
};

const char *
kernel_class_get_name (KernelClass kernel_class)
{
  return class_names[kernel_class];
}

static ProfpipeRole
role_of (KernelClass kernel_class)
{
  if (kernel_class == KERNEL_CLASS_COMMUNICATION)
    return PROFPIPE_ROLE_COMMUNICATION;
  return kernel_class == KERNEL_CLASS_COPY ? PROFPIPE_ROLE_COPY : PROFPIPE_ROLE_COMPUTE;
}

static void
rule_clear (Rule *rule)
{
  g_regex_unref (rule->pattern);
}

KernelClasses *
kernel_classes_new (void)
{
  KernelClasses *self = g_new0 (KernelClasses, 1);

  self->rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  g_array_set_clear_func (self->rules, (GDestroyNotify) rule_clear);
  return self;
}

void
kernel_classes_free (KernelClasses *self)
{
  g_array_unref (self->rules);
  g_free (self);
}

/* Returns the cause of a refusal. */
static char *
add_rule (KernelClasses *self, char *line)
{
  char *pattern = line + strcspn (line, " \t");
  g_autoptr (GError) fault = NULL;
  Rule rule = { NULL, KERNEL_CLASS_OTHER };

  if (*pattern != '\0')
    *pattern++ = '\0';
  while (class_names[rule.kernel_class] != NULL &&
         g_ascii_strcasecmp (class_names[rule.kernel_class], line) != 0)
    rule.kernel_class++;
  if (class_names[rule.kernel_class] == NULL) {
    g_autofree char *known = g_strjoinv (", ", (char **) class_names);
    return g_strdup_printf ("\"%.40s\" is no class; a line begins with one of %s", line, known);
  }
  if (*g_strchug (pattern) == '\0')
    return g_strdup ("no pattern follows the class");
  rule.pattern = g_regex_new (pattern, G_REGEX_RAW, 0, &fault);
  if (rule.pattern == NULL)
    return g_strdup (fault->message);

  g_array_append_val (self->rules, rule);
  if (role_of (rule.kernel_class) != PROFPIPE_ROLE_COMPUTE)
    self->n_deciding = self->rules->len;
  return NULL;
}

/* As in a pipeline file, `#` begins a comment at the start of a line or after a blank. */
static char *
strip_line (char *line)
{
  for (char *at = strchr (line, '#'); at != NULL; at = strchr (at + 1, '#'))
    if (at == line || g_ascii_isspace (at[-1])) {
      *at = '\0';
      break;
    }
  return g_strstrip (line);
}

gboolean
kernel_classes_add_file (KernelClasses *self, ProfpipeContext *context, const char *path,
                         GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, error);
  gsize offset = 0, length = 0;
  const char *text = NULL;

  if (input == NULL)
    return FALSE;
  for (guint number = 1; (text = profpipe_input_next_line (input, &offset, &length)); number++) {
    g_autofree char *line = g_strndup (text, length);
    g_autofree char *cause = NULL;

    if (!g_utf8_validate_len (text, length, NULL))
      cause = g_strdup ("the text is not UTF-8");
    else if (*strip_line (line) != '\0')
      cause = add_rule (self, line);
    if (cause != NULL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "%s: line %u: %s", path, number,
                   cause);
      return FALSE;
    }
  }
  return TRUE;
}

KernelClasses *
kernel_classes_load (ProfpipeContext *context, const char *option, GError **error)
{
  g_autoptr (KernelClasses) self = kernel_classes_new ();
  g_auto (GStrv) paths = data_files_list (option, ".*\\.classes", "kernels.classes");

  for (char **path = paths; *path != NULL; path++)
    if (!kernel_classes_add_file (self, context, *path, error))
      return NULL;
  return g_steal_pointer (&self);
}

void
kernel_classes_add_option (GObjectClass *klass, gsize offset)
{
  profpipe_add_option (klass, offset,
                       g_param_spec_string ("kernel-classes", NULL,
                                            "A file with lines of `CLASS PATTERN`, which are tried "
                                            "before the bundled classes of kernels",
                                            NULL, G_PARAM_READWRITE | PROFPIPE_OPTION_PATH));
}

static KernelClass
find_among (const KernelClasses *self, guint n_rules, const char *name)
{
  g_autoptr (GString) plain = g_string_new (name);

  g_string_replace (plain, "(anonymous namespace)::", "", 0);
  for (guint i = 0; i < n_rules; i++) {
    const Rule *rule = &g_array_index (self->rules, Rule, i);

    if (g_regex_match (rule->pattern, plain->str, 0, NULL))
      return rule->kernel_class;
  }
  return KERNEL_CLASS_OTHER;
}

KernelClass
kernel_classes_find (const KernelClasses *self, const char *name)
{
  return find_among (self, self->rules->len, name);
}

ProfpipeRole
kernel_classes_find_role (const KernelClasses *self, const char *name)
{
  return role_of (find_among (self, self->n_deciding, name));
}

ProfpipeRole
runtime_call_find_role (const char *name)
{
  /* A copy that is not asynchronous waits for all the work before it. */
  gboolean is_blocking_copy = strstr (name, "Memcpy") != NULL && strstr (name, "Async") == NULL &&
                              strstr (name, "Graph") == NULL;

  return is_blocking_copy || strstr (name, "Synchronize") != NULL ||
                 strstr (name, "_signal_wait") != NULL
             ? PROFPIPE_ROLE_WAIT
             : PROFPIPE_ROLE_RUNTIME;
}
