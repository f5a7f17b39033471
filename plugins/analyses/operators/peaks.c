/* SPDX-License-Identifier: Apache-2.0 */
#include "peaks.h"

#include <math.h>
#include <string.h>

#include "data-files.h"

#define REACHABLE "reachable-"
#define GIGA_PER_TERA 1000
#define CLOCK_TOLERANCE 0.03

static const char *const precisions[N_PRECISIONS] = {
  "float64", "float32", "tfloat32", "hfloat32", "float16", "bfloat16", "float8", "int8",
};

typedef struct {
  Peaks peaks;
  GRegex *name, *generic_name, *architecture;
  double units, megahertz, least_gibibytes, most_gibibytes;
} Entry;

struct PeakTable {
  const PeakOptions *options;
  GPtrArray *entries;
  GHashTable *found; /* Peaks, by model */
};

int
precision_find (const char *type)
{
  for (int i = 0; i < N_PRECISIONS; i++)
    if (g_str_has_prefix (type, precisions[i]) &&
        strchr ("_", type[strlen (precisions[i])]) != NULL)
      return i;
  return -1;
}

const char *
precision_get_name (int precision)
{
  return precisions[precision];
}

static void
peaks_free (gpointer data)
{
  Peaks *peaks = data;

  g_free (peaks->model);
  g_free (peaks->source);
  g_free (peaks);
}

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->name, g_regex_unref);
  g_clear_pointer (&entry->generic_name, g_regex_unref);
  g_clear_pointer (&entry->architecture, g_regex_unref);
  peaks_free (&entry->peaks);
}

void
peak_table_free (PeakTable *self)
{
  g_ptr_array_unref (self->entries);
  g_hash_table_unref (self->found);
  g_free (self);
}

static void
forget_figures (Peaks *peaks)
{
  peaks->bytes = peaks->link = NAN;
  for (int i = 0; i < N_PRECISIONS; i++)
    peaks->flops[i] = peaks->reachable[i] = NAN;
}

static gboolean
read_number (const char *text, double scale, double *number, GError **error)
{
  char *end = NULL;

  *number = g_ascii_strtod (text, &end) * scale;
  if (*end == '\0' && *number >= 1e-3 && *number < 1e12)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "\"%.40s\" is no positive number",
               text);
  return FALSE;
}

static gboolean
read_key (Entry *entry, const char *key, char *value, GError **error)
{
  GRegex **pattern = g_str_equal (key, "name")           ? &entry->name
                     : g_str_equal (key, "generic-name") ? &entry->generic_name
                     : g_str_equal (key, "architecture") ? &entry->architecture
                                                         : NULL;
  gboolean is_reachable = g_str_has_prefix (key, REACHABLE);
  int precision = precision_find (key + (is_reachable ? strlen (REACHABLE) : 0));
  char *second = strchr (value, ';');

  if (pattern != NULL) {
    g_clear_pointer (pattern, g_regex_unref);
    *pattern = g_regex_new (value, 0, 0, error);
    return *pattern != NULL;
  }
  if (precision >= 0)
    return read_number (value, GIGA_PER_TERA,
                        &(is_reachable ? entry->peaks.reachable : entry->peaks.flops)[precision],
                        error);
  if (g_str_equal (key, "terabytes"))
    return read_number (value, GIGA_PER_TERA, &entry->peaks.bytes, error);
  if (g_str_equal (key, "link-gigabytes"))
    return read_number (value, 1, &entry->peaks.link, error);
  if (g_str_equal (key, "units") || g_str_equal (key, "megahertz"))
    return read_number (value, 1, *key == 'u' ? &entry->units : &entry->megahertz, error);
  if (g_str_equal (key, "gibibytes") && second != NULL) {
    *second = '\0';
    return read_number (g_strchomp (value), 1, &entry->least_gibibytes, error) &&
           read_number (second + 1, 1, &entry->most_gibibytes, error);
  }
  if (g_str_equal (key, "source")) {
    g_free (entry->peaks.source);
    entry->peaks.source = g_utf8_make_valid (value, -1);
    return TRUE;
  }
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
               g_str_equal (key, "gibibytes") ? "it needs the least and the most, parted by ;"
                                              : "there is no such key");
  return FALSE;
}

static gboolean
add_group (PeakTable *self, GKeyFile *file, const char *group, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);
  Entry *entry = g_new0 (Entry, 1);

  g_ptr_array_add (self->entries, entry);
  entry->peaks.model = g_utf8_make_valid (group, -1);
  forget_figures (&entry->peaks);
  for (char **key = keys; *key != NULL; key++) {
    g_autofree char *value = g_key_file_get_value (file, group, *key, NULL);

    if (!read_key (entry, *key, g_strstrip (value), error)) {
      g_prefix_error (error, "[%s] %s: ", group, *key);
      return FALSE;
    }
  }
  for (int i = 0; i < N_PRECISIONS; i++)
    if (isnan (entry->peaks.reachable[i]))
      entry->peaks.reachable[i] = entry->peaks.flops[i];
  return TRUE;
}

static gboolean
add_file (PeakTable *self, ProfpipeContext *context, const char *path, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, error);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) fault = NULL;
  g_auto (GStrv) groups = NULL;
  gsize size = 0;

  if (input == NULL)
    return FALSE;

  const char *text = profpipe_input_get_data (input, &size);
  if (g_key_file_load_from_data (file, size > 0 ? text : "", size, G_KEY_FILE_NONE, &fault))
    groups = g_key_file_get_groups (file, NULL);
  for (guint i = 0; groups != NULL && fault == NULL && groups[i] != NULL; i++)
    add_group (self, file, groups[i], &fault);
  if (fault != NULL)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "%s: %s", path, fault->message);
  return fault == NULL;
}

static const Entry *
find_chosen (const PeakTable *self)
{
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = self->entries->pdata[i];

    if (g_ascii_strcasecmp (entry->peaks.model, self->options->model) == 0)
      return entry;
  }
  return NULL;
}

static gboolean
has_choice (const PeakTable *self)
{
  return self->options->model != NULL && *self->options->model != '\0';
}

PeakTable *
peak_table_load (ProfpipeContext *context, const PeakOptions *options, GError **error)
{
  g_auto (GStrv) paths = data_files_list (options->file, ".*\\.peaks", "devices.peaks");
  g_autoptr (PeakTable) self = g_new0 (PeakTable, 1);

  self->options = options;
  self->entries = g_ptr_array_new_with_free_func (entry_free);
  self->found = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, peaks_free);
  for (char **path = paths; *path != NULL; path++)
    if (!add_file (self, context, *path, error))
      return NULL;
  if (!has_choice (self) || find_chosen (self) != NULL)
    return g_steal_pointer (&self);

  g_autoptr (GString) known = g_string_new (NULL);
  for (guint i = 0; i < self->entries->len; i++)
    g_string_append_printf (known, " [%s]", ((Entry *) self->entries->pdata[i])->peaks.model);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
               "no table of peaks has the model \"%s\"; they have%s", options->model, known->str);
  return NULL;
}

static double
get_number (ProfpipeDevice *device, ProfpipeDeviceFact fact)
{
  const char *text = profpipe_device_get_fact (device, fact);

  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

static gboolean
matches (const GRegex *pattern, const char *text)
{
  return pattern != NULL && text != NULL && g_regex_match (pattern, text, 0, NULL);
}

/* Returns the share of the entry's peaks that the device has; 0 if the entry is not for it. */
static double
fit (const Entry *entry, ProfpipeDevice *device)
{
  const char *name = profpipe_device_get_fact (device, PROFPIPE_DEVICE_FACT_NAME);
  const char *architecture = profpipe_device_get_fact (device, PROFPIPE_DEVICE_FACT_ARCHITECTURE);
  double units = get_number (device, PROFPIPE_DEVICE_FACT_UNITS);
  double gibibytes = get_number (device, PROFPIPE_DEVICE_FACT_MEMORY) / (1 << 30);
  double megahertz = get_number (device, PROFPIPE_DEVICE_FACT_CLOCK) / 1e6;

  if (matches (entry->name, name)) {
    if (units < 1 || entry->units == 0)
      return 1;
    return units <= entry->units ? units / entry->units : 0;
  }
  return (name == NULL || g_strcmp0 (name, architecture) == 0 ||
          matches (entry->generic_name, name)) &&
         matches (entry->architecture, architecture) && units == entry->units &&
         (entry->most_gibibytes == 0 ||
          (gibibytes >= entry->least_gibibytes && gibibytes <= entry->most_gibibytes)) &&
         (entry->megahertz == 0 ||
          fabs (megahertz - entry->megahertz) <= CLOCK_TOLERANCE * entry->megahertz);
}

static void
apply_options (const PeakOptions *options, Peaks *peaks)
{
  if (options->teraflops <= 0 && options->terabytes <= 0)
    return;
  for (int i = 0; options->teraflops > 0 && i < N_PRECISIONS; i++)
    peaks->flops[i] = peaks->reachable[i] = options->teraflops * GIGA_PER_TERA;
  if (options->terabytes > 0)
    peaks->bytes = options->terabytes * GIGA_PER_TERA;

  g_autofree char *rest = peaks->source;
  peaks->source = g_strconcat ("the options", rest != NULL ? "; " : NULL, rest, NULL);
}

const Peaks *
peak_table_find (PeakTable *self, ProfpipeDevice *device)
{
  const Entry *entry = has_choice (self) ? find_chosen (self) : NULL;
  double share = entry != NULL;

  for (guint i = 0; share == 0 && i < self->entries->len; i++) {
    share = fit (self->entries->pdata[i], device);
    entry = share > 0 ? self->entries->pdata[i] : NULL;
  }
  if (entry == NULL && self->options->teraflops <= 0 && self->options->terabytes <= 0)
    return NULL;

  Peaks *peaks = g_new0 (Peaks, 1);
  forget_figures (peaks);
  if (entry != NULL) {
    for (int i = 0; i < N_PRECISIONS; i++) {
      peaks->flops[i] = share * entry->peaks.flops[i];
      peaks->reachable[i] = share * entry->peaks.reachable[i];
    }
    peaks->bytes = share * entry->peaks.bytes;
    peaks->link = share == 1 ? entry->peaks.link : NAN;
    peaks->source = g_strdup (entry->peaks.source);
  }
  peaks->model = entry == NULL ? g_strdup ("as given")
                 : share == 1  ? g_strdup (entry->peaks.model)
                               : g_strdup_printf ("%s, %.0f of %.0f units", entry->peaks.model,
                                                  share * entry->units, entry->units);
  apply_options (self->options, peaks);

  const Peaks *known = g_hash_table_lookup (self->found, peaks->model);
  if (known != NULL)
    peaks_free (peaks);
  else
    g_hash_table_insert (self->found, peaks->model, peaks);
  return known != NULL ? known : peaks;
}
