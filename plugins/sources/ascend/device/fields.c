/* SPDX-License-Identifier: Apache-2.0 */
/* Restates what op_summary and the counters know as neutral fields, device facts and a table. */
#include <math.h>
#include <string.h>

#include "reader.h"
#include "torch-fields.h"

#define MEGAHERTZ 1000000

/* Kernels from which a device's cores and clock are worked out. */
#define MOST_WITNESSES 2000

static void
append_plain (GString *text, const char *cell)
{
  g_string_append (text, cell);
}

static void
append_words (GString *text, const char *cell, const char *const (*words)[2])
{
  g_auto (GStrv) parts = g_strsplit (cell, ";", -1);

  for (guint i = 0; parts[i] != NULL; i++) {
    const char *word = parts[i] + (g_str_has_prefix (parts[i], "DT_") ? strlen ("DT_") : 0);
    gsize known = 0;

    while (words[known][0] != NULL && !g_str_equal (words[known][0], word))
      known++;
    g_string_append (i > 0 ? g_string_append_c (text, ';') : text,
                     words[known][0] != NULL ? words[known][1] : parts[i]);
  }
}

static void
append_types (GString *text, const char *cell)
{
  static const char *const types[][2] = {
    { "FLOAT", "float32" },
    { "FLOAT32", "float32" },
    { "FLOAT16", "float16" },
    { "BF16", "bfloat16" },
    { "BFLOAT16", "bfloat16" },
    { "DOUBLE", "float64" },
    { "INT64", "int64" },
    { "INT32", "int32" },
    { "INT16", "int16" },
    { "INT8", "int8" },
    { "UINT64", "uint64" },
    { "UINT32", "uint32" },
    { "UINT16", "uint16" },
    { "UINT8", "uint8" },
    { "BOOL", "bool" },
    { "FLOAT8_E4M3FN", "float8_e4m3" },
    { "FLOAT8_E5M2", "float8_e5m2" },
    { NULL, NULL },
  };

  append_words (text, cell, types);
}

static void
append_formats (GString *text, const char *cell)
{
  append_words (text, cell, (const char *const[][2]){ { "FRACTAL_NZ", "tiled" }, { NULL, NULL } });
}

static const ProfpipeField fields[] = {
  PROFPIPE_FIELD_OPERATOR_TYPE, PROFPIPE_FIELD_SHAPES,        PROFPIPE_FIELD_DATA_TYPES,
  PROFPIPE_FIELD_FORMATS,       PROFPIPE_FIELD_OUTPUT_SHAPES, PROFPIPE_FIELD_OUTPUT_TYPES,
  PROFPIPE_FIELD_PRECISION,     PROFPIPE_FIELD_BLOCKS,
};

/* A kernel's string id for each of the fields. */
typedef struct {
  guint32 ids[G_N_ELEMENTS (fields)];
} Texts;

static Texts
translate (ProfpipeSegment *segment, const AscendKernel *kernel, GString *text)
{
  g_autofree char *blocks =
      kernel->blocks > 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, kernel->blocks) : NULL;
  const struct {
    const char *cell;
    void (*append) (GString *text, const char *cell);
  } sources[G_N_ELEMENTS (fields)] = {
    { kernel->type, append_plain },
    { kernel->inputs.shapes, append_parted_shapes },
    { kernel->inputs.data_types, append_types },
    { kernel->inputs.formats, append_formats },
    { kernel->outputs.shapes, append_parted_shapes },
    { kernel->outputs.data_types, append_types },
    { g_strcmp0 (kernel->hf32, "YES") == 0 ? "hfloat32" : NULL, append_plain },
    { blocks, append_plain },
  };
  Texts texts = { { 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    if (sources[i].cell == NULL)
      continue;
    sources[i].append (g_string_truncate (text, 0), sources[i].cell);
    texts.ids[i] = profpipe_segment_intern (segment, text->str, (gssize) text->len);
  }
  return texts;
}

static gboolean
is_kernel (const AscendTasks *tasks, guint32 row)
{
  guint32 event = row < tasks->n_operators ? tasks->operators[row].event : PROFPIPE_NONE;

  return event != PROFPIPE_NONE &&
         profpipe_segment_peek_columns (tasks->segment)->roles[event] == PROFPIPE_ROLE_COMPUTE;
}

static void
describe_kernels (const AscendTasks *tasks)
{
  profpipe_autostorage Texts *texts = profpipe_storage_new (Texts, tasks->kernels->length);
  guint32 n_events = profpipe_segment_get_n_events (tasks->segment), n_kernels = 0;
  profpipe_autostorage guint32 *kernels = profpipe_storage_new (guint32, n_events); /* from 1 */
  profpipe_autostorage guint32 *events = profpipe_storage_new (guint32, tasks->n_operators + 1);
  profpipe_autostorage guint32 *ids = profpipe_storage_new (guint32, tasks->n_operators);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < tasks->kernels->length; i++)
    texts[i] = translate (tasks->segment, tasks->kernels->items[i], text);
  for (guint32 row = 0; row < tasks->n_operators; row++)
    if (is_kernel (tasks, row))
      kernels[tasks->operators[row].event] = tasks->operators[row].kernel->index + 1;

  /* In order of the events, no field needs sorting. */
  for (guint32 event = 0; event < n_events; event++) {
    events[n_kernels] = event;
    kernels[n_kernels] = kernels[event];
    n_kernels += kernels[event] > 0;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    for (guint32 k = 0; k < n_kernels; k++)
      ids[k] = texts[kernels[k] - 1].ids[i];
    profpipe_segment_set_texts (tasks->segment, fields[i], events, ids, n_kernels);
  }
}

/* At the lowest level no table has a kernel's type, but names such as aclnnAdd_AddAiCore_Add,
 * trans_Cast_12 and Default/net/Cast-op3 do. Returns its string id, or 0. */
static guint32
read_type (ProfpipeSegment *segment, const char *name)
{
  const char *slash = strrchr (name, '/'), *mark = strrchr (name, '_');
  const char *start = slash != NULL                                      ? slash + 1
                      : g_str_has_prefix (name, "trans_")                ? name + strlen ("trans_")
                      : g_str_has_prefix (name, "aclnn") && mark != NULL ? mark + 1
                                                                         : "";

  return profpipe_segment_intern (segment, start, (gssize) strcspn (start, "-_"));
}

static void
name_types (ProfpipeSegment *segment)
{
  const ProfpipeColumns *events = profpipe_segment_peek_columns (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  profpipe_autostorage guint8 *has_type = profpipe_storage_new (guint8, n_events);
  profpipe_autostorage guint32 *types = /* one more than the id, by name */
      profpipe_storage_new (guint32, profpipe_segment_get_n_strings (segment));
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;

  for (gsize i = profpipe_segment_peek_field (segment, PROFPIPE_FIELD_OPERATOR_TYPE, &rows, &ids);
       i-- > 0;)
    has_type[rows[i]] = TRUE;
  for (guint32 row = 0; row < n_events; row++) {
    guint32 *type = &types[events->names[row]];

    if (events->roles[row] != PROFPIPE_ROLE_COMPUTE || has_type[row])
      continue;
    if (*type == 0)
      *type = 1 + read_type (segment, profpipe_segment_get_string (segment, events->names[row]));
    if (*type > 1)
      profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_OPERATOR_TYPE, *type - 1);
  }
}

typedef struct {
  double cores, megahertz; /* 0 if unknown */
} Chip;

static void
set_fact (ProfpipeSegment *segment, int device, ProfpipeDeviceFact fact, double number)
{
  g_autofree char *text = g_strdup_printf ("%.0f", number);

  if (number >= 1 && number < 1e12 &&
      profpipe_segment_get_device_fact (segment, NULL, device, fact) == NULL)
    profpipe_segment_set_device_fact (segment, NULL, device, fact, text);
}

/* Both ways of finding a chip know only those whose cube and vector cores are apart. */
static void
describe_devices (ProfpipeSegment *segment, Chip chip)
{
  for (guint32 track = 0; chip.cores > 0 && track < profpipe_segment_get_n_tracks (segment);
       track++) {
    int device = profpipe_segment_get_track_device (segment, track);

    if (device < 0)
      continue;
    set_fact (segment, device, PROFPIPE_DEVICE_FACT_UNITS, chip.cores);
    set_fact (segment, device, PROFPIPE_DEVICE_FACT_CLOCK, chip.megahertz * MEGAHERTZ);
    profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_ARCHITECTURE,
                                      "ascend-split-core");
  }
}

static Chip
read_chip (const AscendReading *reading)
{
  const char *profile = reading->capture->profiles[0];
  g_auto (GStrv) folders = profile != NULL ? profpipe_list_folder (profile, "device_\\d+") : NULL;
  g_auto (GStrv) paths = folders != NULL && folders[0] != NULL
                             ? profpipe_list_folder (folders[0], "info\\.json(\\.\\d+)?")
                             : NULL;
  g_autoptr (JsonObject) info = paths != NULL && paths[0] != NULL
                                    ? ascend_json_read (reading->context, paths[0], NULL, FALSE)
                                    : NULL;
  gint64 cores = 0, vector_cores = 0, megahertz = 0;

  ascend_json_get_decimal (info, "DeviceInfo.0.ai_core_num", 0, &cores);
  ascend_json_get_decimal (info, "DeviceInfo.0.aiv_num", 0, &vector_cores);
  ascend_json_get_decimal (info, "DeviceInfo.0.aic_frequency", 0, &megahertz);
  return (Chip){ vector_cores / 2 == cores ? (double) cores : 0, (double) megahertz };
}

/* No file of a vendor's results names the chip, but msprof worked out a kernel's time on the cores
 * and its cube utilisation from their number and clock. The longest kernel has the most digits. */
static Chip
infer_chip (const AscendTasks *tasks)
{
  enum {
    CYCLES,
    TIME,
    UTILISATION,
    N_FIGURES
  };
  const int columns[N_FIGURES] = {
    profpipe_table_find_column (tasks->table, "aic_total_cycles"),
    profpipe_table_find_column (tasks->table, "aicore_time(us)"),
    profpipe_table_find_column (tasks->table, "cube_utilization(%)"),
  };
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (tasks->table);
  double longest = 0, megahertz = 0, cores = 0;

  for (guint32 row = 0; columns[UTILISATION] >= 0 && row < MIN (tasks->n_operators, MOST_WITNESSES);
       row++) {
    double figures[N_FIGURES] = { 0 }, blocks = (double) tasks->operators[row].kernel->blocks;
    gboolean is_whole = is_kernel (tasks, row) && blocks > 0 && profpipe_cursor_seek (cursor, row);

    for (gsize i = 0; is_whole && i < N_FIGURES; i++)
      is_whole = profpipe_cursor_get_real (cursor, columns[i], &figures[i]) && figures[i] > 0;
    if (!is_whole || figures[TIME] <= longest)
      continue;

    /* With more blocks than cores they run in waves, and the time is that of all waves. */
    double rate = figures[CYCLES] / figures[TIME] / blocks;
    double count =
        round (figures[CYCLES] / rate / ((double) tasks->operators[row].duration / 1000) /
               (figures[UTILISATION] / 100));
    if (blocks <= count) {
      longest = figures[TIME];
      megahertz = round (rate / 10) * 10;
      cores = count;
    }
  }
  return (Chip){ cores, megahertz };
}

static void
add_clock_samples (ProfpipeContext *context, ProfpipeSegment *segment)
{
  const ProfpipeColumns *events = profpipe_segment_peek_columns (segment);
  guint32 name = profpipe_segment_intern (segment, "AI Core Freq", -1);
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_CLOCK_SAMPLES);

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++) {
    if (events->names[row] != name || events->kinds[row] != PROFPIPE_KIND_COUNTER)
      continue;

    gsize length = 0;
    gint64 hertz = 0;
    const char *value = profpipe_segment_find_argument (segment, row, "MHz", &length);
    if (!profpipe_json_get_decimal (value, length, 6, &hertz) || hertz <= 0)
      continue;
    profpipe_table_begin_row (table);
    profpipe_table_set_integer (table, 0,
                                profpipe_event_get_device ((ProfpipeEvent){ events, row }));
    profpipe_table_set_integer (table, 1, events->starts[row]);
    profpipe_table_set_integer (table, 2, hertz);
  }
  if (profpipe_table_get_n_rows (table) > 0)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
}

void
ascend_fill_fields (const AscendReading *reading)
{
  Chip chip = read_chip (reading);

  if (reading->tasks->table != NULL) {
    describe_kernels (reading->tasks);
    chip = chip.cores > 0 ? chip : infer_chip (reading->tasks);
  }
  describe_devices (reading->tasks->segment, chip);
  name_types (reading->tasks->segment);
  add_clock_samples (reading->context, reading->tasks->segment);
  torch_name_modules (reading->tasks->segment);
}
