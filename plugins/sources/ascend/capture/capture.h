/* SPDX-License-Identifier: Apache-2.0 */
/* Where the parts of an Ascend capture lie. */
#pragma once

#include "message.h"

/* The segments, by name. In a folder of results, the device segment holds every layer. */
#define ASCEND_SEGMENT_FRAMEWORK "framework"
#define ASCEND_SEGMENT_CPU_KERNELS "cpu-kernels"
#define ASCEND_SEGMENT_DEVICE "msprof"

/* Products that say that the capture has a framework's side or a device's. Each is that segment. */
#define ASCEND_PRODUCT_HOST "ascend-host"
#define ASCEND_PRODUCT_DEVICE "ascend-device"

#define ASCEND_PRODUCT_CAPTURE "ascend-capture"
/* The capture again, given only when the user has chosen a source or a PROF_* folder. */
#define ASCEND_PRODUCT_CHOICE "ascend-choice"
#define ASCEND_RESULT_FOLDER "ASCEND_PROFILER_OUTPUT"

/* Patterns for the names of the files that hold the frameworks' operators. */
#define ASCEND_MINDSPORE_RANGES "op_range_\\d+|mindspore\\.op_range"
#define ASCEND_TORCH_RANGES "torch\\.op_range.*"

/* The `--hooks` shorthand for the files that MindSpore's own analysis writes. */
#define ASCEND_HOOK_GROUP "mindspore"

typedef enum {
  ASCEND_FRAMEWORK_NONE,
  ASCEND_FRAMEWORK_MINDSPORE,
  ASCEND_FRAMEWORK_TORCH,
} AscendFramework;

/* Versions are 100 times the major number plus the minor. torch_npu's are its release numbers. */
enum {
  MINDSPORE_2_3 = 203,
  MINDSPORE_2_4 = 204,
  MINDSPORE_2_5 = 205,
  MINDSPORE_2_6 = 206,
  MINDSPORE_2_7 = 207,
  TORCH_NPU_7_0 = 700,
  TORCH_NPU_7_1 = 701,
  TORCH_NPU_26_1 = 2601,
};

#define ASCEND_LEVEL_NONE (-1)

/* Where the device's data is read from. */
typedef enum {
  ASCEND_SOURCE_AUTO,
  ASCEND_SOURCE_EXPORT,
  ASCEND_SOURCE_DATABASE,
  ASCEND_SOURCE_RESULTS,
  ASCEND_SOURCE_RAW,
} AscendSource;

#define ASCEND_TYPE_CAPTURE (ascend_capture_get_type ())
G_DECLARE_FINAL_TYPE (AscendCapture, ascend_capture, ASCEND, CAPTURE, GObject)

/* Where a capture's parts lie, and what was recorded. A path is NULL if that part is absent. */
struct _AscendCapture {
  GObject parent_instance;

  char *root;
  char *framework_folder; /* FRAMEWORK/ */
  char *side_folder;      /* holds the CPU kernel and MindData files */
  GStrv profiles;         /* the PROF_* folders, or the bare export folder; never NULL */
  GStrv copies;           /* further PROF_* folders that only repeat one of those; never NULL */
  char *results;     /* a vendor's results, if they are all that is left of the device's side */
  char *analysed;    /* a vendor's results beside the data, whichever of the two is read */
  char *single_file; /* the capture itself, if it is one timeline or table */
  gboolean summaries_only; /* the results have no events, only the totals of the steps */
  gboolean is_session;     /* a framework's folder, whose viewers look in ASCEND_PROFILER_OUTPUT */

  AscendSource source;        /* what the user chose, or else the first that is whole */
  AscendSource second_source; /* a whole one beside an export; else ASCEND_SOURCE_AUTO */
  gsize n_unexported;         /* the kernels for lack of which the export was passed over */
  gboolean source_is_chosen;
  GStrv databases;      /* those with the device's side; never NULL */
  char *host_database;  /* the one with torch_npu's tables */
  char *summaries;      /* analysis.db */
  JsonObject *metadata; /* what a database repeats of profiler_metadata.json, or NULL */

  char *info_path;
  GStrv other_infos; /* those of further ranks in the same folder; never NULL */
  gboolean rank_is_chosen;
  JsonObject *info; /* never NULL */
  GError *info_error;

  AscendFramework framework;
  int version;
  gboolean version_is_stated;
  int rank, device;    /* -1 if unknown */
  int physical_device; /* that of the PROF_* folder, if it has just one; else -1 */
  int level;
  gboolean has_cpu, has_npu;
};

/* Looks at the context's capture. For probes. */
AscendCapture *ascend_capture_new (ProfpipeContext *context);

/* The same for reading it, with the user's choices. `profile` names one PROF_* folder, or is NULL.
 */
AscendCapture *ascend_capture_new_choosing (ProfpipeContext *context, AscendSource source,
                                            const char *profile);

/* The capture as the parser `ascend-capture` found it, or as the user's choices have changed it. A
 * pipeline without that parser gets a new look. The second function declares the products. */
AscendCapture *ascend_capture_obtain (ProfpipeContext *context);
void ascend_capture_want (ProfpipeDescription *description);

/* The same without the choices, for a stage that wants only ASCEND_PRODUCT_CAPTURE. */
AscendCapture *ascend_capture_obtain_as_found (ProfpipeContext *context);

/* Whether a folder holds a framework's timeline or kernels; and those, summaries or databases. */
gboolean ascend_holds_results (const char *folder);
gboolean ascend_holds_analysis (const char *folder);

/* Fills in the sources of the device's data, and picks one. For ascend_capture_new(). */
void ascend_capture_find_sources (AscendCapture *self, ProfpipeContext *context,
                                  AscendSource wanted);

/* Turns to `second_source` if the export has only some of the steps. */
void ascend_capture_pass_partial_export (AscendCapture *self);
gboolean ascend_capture_can_read_device (const AscendCapture *self);

/* Refuse a folder that mixes ranks or runs, and say how to choose. */
gboolean ascend_capture_check_one_rank (const AscendCapture *self, GError **error);
gboolean ascend_capture_check_one_run (const AscendCapture *self, ProfpipeContext *context,
                                       GError **error);

/* Report as damage the folders that exist and cannot be read. `folder` may be NULL. */
gboolean ascend_check_folder (ProfpipeContext *context, const char *folder);
void ascend_capture_check_device_folders (const AscendCapture *self, ProfpipeContext *context);

/* Suggests the capture's own result folder, where that is fitting. For probes. */
void ascend_capture_suggest_output (const AscendCapture *self, ProfpipeContext *context);

/* Whether a folder, which may be NULL, has an entry whose name matches. */
gboolean ascend_folder_holds (const char *folder, const char *pattern);

/* The file of `folder` that matches, gzipped or not. Of several, one that ends in this capture's
 * rank is preferred, and the others are reported if `context` is given. */
char *ascend_capture_find_file (const AscendCapture *self, ProfpipeContext *context,
                                const char *folder, const char *pattern);

/* Opens that file. Returns NULL if there is none, or if it is unreadable, which is reported. */
ProfpipeInput *ascend_capture_open (const AscendCapture *self, ProfpipeContext *context,
                                    const char *folder, const char *pattern,
                                    ProfpipeInputMode mode);

/* The path of one of the vendor's result files, if results are being read and hold it. */
char *ascend_capture_find_result (const AscendCapture *self, const char *name);

/* A recorded option, under the name that MindSpore 2.5 and later or torch_npu give it, such as
 * "profile_memory" or "_l2_cache". Returns NULL if it was not recorded. */
JsonNode *ascend_capture_get_option (const AscendCapture *self, const char *name);
gboolean ascend_capture_get_switch (const AscendCapture *self, const char *name, gboolean fallback);

static inline gboolean
ascend_capture_is_mindspore (const AscendCapture *self, int since, int before)
{
  return self->framework == ASCEND_FRAMEWORK_MINDSPORE && self->version >= since &&
         self->version < before;
}

/* Whether MindSpore's reports tell this capture's steps apart. Only a schedule makes step
 * ranges, so `has_steps` answers where the option is not recorded. */
gboolean ascend_capture_has_schedule (const AscendCapture *self, gboolean has_steps);

/* Gives a segment the rank, its call stacks and the vendors' way of writing times. */
void ascend_capture_describe_segment (const AscendCapture *self, ProfpipeSegment *segment);

/* The ProfpipeTextReader of all of Ascend's segments. */
void ascend_read_text_field (ProfpipeSegment *segment, guint32 row, ProfpipeField field,
                             GString *text);

/* Members of small JSON files, by a path such as "CPU.0.Frequency". Every argument may be missing
 * or of another type. Numbers may be written as strings. */
JsonNode *ascend_json_find (JsonObject *object, const char *path);
const char *ascend_json_get_text (JsonObject *object, const char *path);
gboolean ascend_json_get_decimal (JsonObject *object, const char *path, int shift, gint64 *value);

/* Reads `folder`/`name`, or `folder` itself if `name` is NULL. Returns NULL if it is absent;
 * reports a file that is unusable as damage if `report` is set. */
JsonObject *ascend_json_read (ProfpipeContext *context, const char *folder, const char *name,
                              gboolean report);

/* Fills in the part of a capture that its profiler_info file tells. For ascend_capture_new(). */
void ascend_capture_read_info (AscendCapture *self, ProfpipeContext *context);
