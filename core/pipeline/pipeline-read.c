/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/pipeline-private.h"

#include <string.h>

#include "pipeline/ini-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

typedef struct {
  ProfpipePipeline *pipeline;
  GPtrArray *sections;
  const char *base; /* of relative paths; NULL for the working directory */
  guint line;       /* to blame for an error */
} Reader;

static ProfpipeIniSection *
find_section (Reader *reader, const char *kind, const char *name)
{
  for (guint i = 0; i < reader->sections->len; i++) {
    ProfpipeIniSection *section = reader->sections->pdata[i];

    if (strcmp (section->kind, kind) == 0 && strcmp (section->name, name) == 0)
      return section;
  }
  return NULL;
}

static gboolean
check_keys (Reader *reader, const ProfpipeIniSection *section, const char *const *known,
            GError **error)
{
  for (guint i = 0; i < section->entries->len; i++) {
    const ProfpipeIniEntry *entry = section->entries->pdata[i];
    g_autofree char *hint = NULL;

    if (g_strv_contains (known, entry->key))
      continue;
    reader->line = entry->line;
    hint = profpipe_hint (entry->key, known, TRUE);
    return profpipe_refuse (error, "unknown key '%s' in a [%s] section%s", entry->key,
                            section->kind, hint);
  }
  return TRUE;
}

static gboolean
check_section (Reader *reader, const ProfpipeIniSection *section, GError **error)
{
  static const char *const kinds[] = { "pipeline", "flow", "parser", "hook", NULL };
  static const char *const pipeline_keys[] = { "input", "output",      "flows",    "hooks",
                                               "steps", "step-marker", "standard", NULL };
  static const char *const flow_keys[] = { "parsers", NULL };

  reader->line = section->line;
  if (!g_strv_contains (kinds, section->kind)) {
    g_autofree char *hint = profpipe_hint (section->kind, kinds, TRUE);

    return profpipe_refuse (error, "unknown section [%s]%s", section->kind, hint);
  }
  if (strcmp (section->kind, "pipeline") == 0)
    return section->name[0] == '\0' ? check_keys (reader, section, pipeline_keys, error)
                                    : profpipe_refuse (error, "[pipeline] takes no name");
  if (!profpipe_is_name (section->name))
    return profpipe_refuse (error, "[%s] needs one name of letters, digits and hyphens, not '%s'",
                            section->kind, section->name);
  if (strcmp (section->kind, "flow") == 0)
    return check_keys (reader, section, flow_keys, error);
  if (strcmp (section->name, "pipeline") == 0)
    return profpipe_refuse (error, "a stage cannot be named 'pipeline'");
  return TRUE;
}

static gboolean
read_options (Reader *reader, ProfpipeEntry *entry, const ProfpipeIniSection *section,
              GError **error)
{
  for (guint i = 0; i < section->entries->len; i++) {
    const ProfpipeIniEntry *option = section->entries->pdata[i];
    GParamSpec *spec = profpipe_options_find (entry->kind->type, option->key);

    reader->line = option->line;
    if (strcmp (option->key, "type") == 0 ||
        (strcmp (option->key, "hooks") == 0 && !entry->is_hook))
      continue;
    /* Spelt with `_` once and `-` once, it passed for two keys. */
    if (spec != NULL && g_tree_lookup (entry->options, spec->name) != NULL)
      return profpipe_refuse (error, "the key '%s' is repeated", option->key);
    if (!profpipe_entry_set (entry, option->key, option->raw, reader->base, error))
      return FALSE;
  }
  return TRUE;
}

static const char *
kind_word (gboolean is_hook)
{
  return is_hook ? "hook" : "parser";
}

/* Adds the stage that the current line names. */
static ProfpipeEntry *
add_stage (Reader *reader, const char *name, gboolean is_hook, const char *flow, GError **error)
{
  ProfpipeIniSection *section = find_section (reader, kind_word (is_hook), name);
  const ProfpipeIniEntry *type = profpipe_ini_find (section, "type");
  g_autofree char *type_name = type != NULL ? profpipe_ini_unquote (type->raw) : g_strdup (name);
  ProfpipeEntry *entry = profpipe_pipeline_find (reader->pipeline, name);
  guint line = reader->line;
  ProfpipeStageKind *kind;

  if (entry != NULL && entry->is_hook == is_hook) {
    profpipe_refuse (error,
                     "'%s' is already named on line %u; to run it twice, give a section of another "
                     "name 'type = %s'",
                     name, entry->line, entry->kind->name);
    return NULL;
  }
  if (entry != NULL) {
    profpipe_refuse (error, "'%s' is a %s, not a %s", name, kind_word (!is_hook),
                     kind_word (is_hook));
    return NULL;
  }
  reader->line = type != NULL ? type->line : line;
  kind = profpipe_registry_find_kind (reader->pipeline->registry, type_name, error);
  if (kind == NULL)
    return NULL;
  if (profpipe_stage_type_is_hook (kind->type) != is_hook) {
    profpipe_refuse (error, "'%s' is a %s, not a %s", type_name, kind_word (!is_hook),
                     kind_word (is_hook));
    return NULL;
  }

  entry = profpipe_pipeline_add (reader->pipeline, name, kind, flow);
  entry->line = line;
  if (section == NULL)
    return entry;
  section->used = TRUE;
  return read_options (reader, entry, section, error) ? entry : NULL;
}

/* Adds the parsers of `flow` or, without one, the hooks of `carrier`. `list` may be NULL. */
static gboolean
add_listed (Reader *reader, const ProfpipeIniEntry *list, const char *flow, ProfpipeEntry *carrier,
            GError **error)
{
  g_auto (GStrv) names = profpipe_ini_split_names (list != NULL ? list->raw : "");

  if (flow != NULL && names[0] == NULL)
    return profpipe_refuse (error, "the flow '%s' lists no parsers", flow);
  for (gsize i = 0; list != NULL && names[i] != NULL; i++) {
    ProfpipeEntry *entry;

    reader->line = list->line;
    entry = add_stage (reader, names[i], flow == NULL, flow, error);
    if (entry == NULL)
      return FALSE;
    entry->carrier = carrier;
  }
  return TRUE;
}

static gboolean
add_flows (Reader *reader, const ProfpipeIniEntry *list, GError **error)
{
  g_auto (GStrv) names = profpipe_ini_split_names (list->raw);

  for (gsize i = 0; names[i] != NULL; i++) {
    ProfpipeIniSection *section = find_section (reader, "flow", names[i]);
    const ProfpipeIniEntry *parsers = profpipe_ini_find (section, "parsers");

    reader->line = list->line;
    if (section == NULL)
      return profpipe_refuse (error, "there is no section [flow %s]", names[i]);
    if (section->used)
      return profpipe_refuse (error, "the flow '%s' is named twice", names[i]);
    section->used = TRUE;
    reader->line = parsers != NULL ? parsers->line : section->line;
    if (!add_listed (reader, parsers, names[i], NULL, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_group (Reader *reader, const char *group, gboolean hooks, guint line, GError **error)
{
  g_autoptr (GPtrArray) missing = profpipe_pipeline_list_missing (reader->pipeline, group, hooks);

  for (guint i = 0; i < missing->len; i++) {
    ProfpipeEntry *entry;

    reader->line = line;
    entry = add_stage (reader, ((ProfpipeStageKind *) missing->pdata[i])->name, hooks, NULL, error);
    if (entry == NULL)
      return FALSE;
    entry->optional = TRUE;
  }
  return TRUE;
}

/* A parser brings those of the group that bears its name. */
static gboolean
add_companions (Reader *reader, GError **error)
{
  GPtrArray *entries = reader->pipeline->entries;

  for (guint i = 0; i < entries->len; i++) {
    const ProfpipeEntry *parser = entries->pdata[i];

    if (!add_group (reader, parser->kind->name, FALSE, parser->line, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_standard (Reader *reader, const ProfpipeIniEntry *key, gboolean hooks, GError **error)
{
  g_autofree char *text = profpipe_ini_unquote (key != NULL ? key->raw : "false");
  guint line = key != NULL ? key->line : 0;
  gboolean wanted;

  reader->line = line;
  if (!profpipe_parse_boolean (text, &wanted, error))
    return FALSE;
  return !wanted || add_group (reader, PROFPIPE_GROUP_STANDARD, hooks, line, error);
}

static gboolean
add_stages (Reader *reader, const ProfpipeIniSection *top, GError **error)
{
  const ProfpipeIniEntry *flows = profpipe_ini_find (top, "flows");
  const ProfpipeIniEntry *standard = profpipe_ini_find (top, "standard");
  GPtrArray *entries = reader->pipeline->entries;

  if ((flows != NULL && !add_flows (reader, flows, error)) ||
      !add_standard (reader, standard, FALSE, error) || !add_companions (reader, error))
    return FALSE;
  for (guint i = 0, n_parsers = entries->len; i < n_parsers; i++) {
    ProfpipeEntry *parser = entries->pdata[i];
    const ProfpipeIniSection *section = find_section (reader, "parser", parser->name);

    if (!add_listed (reader, profpipe_ini_find (section, "hooks"), NULL, parser, error))
      return FALSE;
  }
  return add_listed (reader, profpipe_ini_find (top, "hooks"), NULL, NULL, error) &&
         add_standard (reader, standard, TRUE, error);
}

static gboolean
refuse_unused (Reader *reader, const ProfpipeIniSection *section, GError **error)
{
  GPtrArray *entries = reader->pipeline->entries;
  g_autofree const char **names = g_new0 (const char *, entries->len + 1);
  g_autofree char *hint = NULL;
  gboolean is_hook = strcmp (section->kind, "hook") == 0;

  reader->line = section->line;
  if (strcmp (section->kind, "flow") == 0)
    return profpipe_refuse (error, "[flow %s] is not used: 'flows' in [pipeline] does not list it",
                            section->name);
  if (profpipe_pipeline_find (reader->pipeline, section->name) != NULL)
    return profpipe_refuse (error, "'%s' is a %s, not a %s", section->name, kind_word (!is_hook),
                            section->kind);
  for (guint i = 0; i < entries->len; i++)
    names[i] = ((ProfpipeEntry *) entries->pdata[i])->name;
  hint = profpipe_hint (section->name, names, FALSE);
  return profpipe_refuse (error, "[%s %s] is not used: no '%ss' key lists it%s", section->kind,
                          section->name, section->kind, hint);
}

static gboolean
read_sections (Reader *reader, GError **error)
{
  static const char *const plain_keys[] = { "input", "output", "steps", "step-marker" };
  ProfpipeIniSection *top = find_section (reader, "pipeline", "");

  for (guint i = 0; i < reader->sections->len; i++)
    if (!check_section (reader, reader->sections->pdata[i], error))
      return FALSE;
  reader->line = 1;
  if (top == NULL)
    return profpipe_refuse (error, "there is no [pipeline] section");
  top->used = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (plain_keys); i++) {
    const ProfpipeIniEntry *entry = profpipe_ini_find (top, plain_keys[i]);

    if (entry == NULL)
      continue;
    reader->line = entry->line;
    if (!profpipe_pipeline_set_key (reader->pipeline, entry->key, entry->raw, reader->base, error))
      return FALSE;
  }
  if (!add_stages (reader, top, error))
    return FALSE;
  for (guint i = 0; i < reader->sections->len; i++)
    if (!((ProfpipeIniSection *) reader->sections->pdata[i])->used)
      return refuse_unused (reader, reader->sections->pdata[i], error);

  reader->line = top->line;
  return reader->pipeline->entries->len > 0 ||
         profpipe_refuse (error, "[pipeline] lists no 'flows', so nothing would run");
}

/* Takes `sections`, which is NULL after a syntax error. */
static ProfpipePipeline *
new_from_sections (ProfpipeRegistry *registry, GPtrArray *sections, const char *origin,
                   const char *base, GError **error)
{
  g_autoptr (GPtrArray) owned = sections;
  g_autoptr (ProfpipePipeline) self = profpipe_pipeline_new (registry, origin);
  Reader reader = { self, owned, base, 0 };

  if (owned == NULL)
    return NULL;
  if (read_sections (&reader, error))
    return g_steal_pointer (&self);
  profpipe_ini_locate (error, origin, reader.line);
  return NULL;
}

ProfpipePipeline *
profpipe_pipeline_new_from_file (ProfpipeRegistry *registry, const char *path, GError **error)
{
  g_autofree char *folder = NULL, *base = NULL;

  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (registry), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  /* A pipe lies in no folder that its paths could mean. */
  folder = g_path_get_dirname (path);
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && strcmp (path, "/dev/stdin") != 0)
    base = profpipe_real_path (folder);
  return new_from_sections (registry, profpipe_ini_read (path, error), path, base, error);
}

ProfpipePipeline *
profpipe_pipeline_new_from_text (ProfpipeRegistry *registry, const char *text, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (registry), NULL);
  g_return_val_if_fail (text != NULL, NULL);

  return new_from_sections (registry, profpipe_ini_parse ("pipeline", text, strlen (text), error),
                            "pipeline", NULL, error);
}

ProfpipePipeline *
profpipe_pipeline_new_for_source (ProfpipeRegistry *registry, const ProfpipeStageKind *source,
                                  GError **error)
{
  const char *stock = profpipe_registry_find_stock (registry, source->name);

  if (stock != NULL)
    return profpipe_pipeline_new_from_file (registry, stock, error);

  g_autofree char *text = g_strdup_printf ("[pipeline]\nflows = source\nstandard = true\n"
                                           "[flow source]\nparsers = %s\n",
                                           source->name);
  return profpipe_pipeline_new_from_text (registry, text, error);
}

ProfpipePipeline *
profpipe_pipeline_new_for_capture (ProfpipeRegistry *registry, const char *capture, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (registry), NULL);
  g_return_val_if_fail (capture != NULL, NULL);

  g_autofree char *real = profpipe_real_path (capture);
  const ProfpipeStageKind *source = profpipe_registry_probe (registry, real, error);
  return source != NULL ? profpipe_pipeline_new_for_source (registry, source, error) : NULL;
}
