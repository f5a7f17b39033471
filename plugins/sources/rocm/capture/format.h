/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* What a file holds. Of the files of one run, the first in this order leads. */
typedef enum {
  /* Each of these holds a whole run, so one of them is enough. */
  ROCM_FORMAT_ROCPD,
  ROCM_FORMAT_V3_JSON,
  ROCM_FORMAT_V1_DATABASE,
  ROCM_FORMAT_V1_JSON,
  /* These hold one kind of record each. */
  ROCM_FORMAT_KERNELS,
  ROCM_FORMAT_RESULTS, /* rocprof v1 and v2: a row for each dispatch, a column for each counter */
  ROCM_FORMAT_COUNTERS,
  ROCM_FORMAT_RESULTS_TEXT,
  ROCM_FORMAT_CALLS,
  ROCM_FORMAT_COPIES,
  ROCM_FORMAT_MEMORY,
  /* These never have siblings. */
  ROCM_FORMAT_LOG,
  ROCM_FORMAT_RING,
  ROCM_FORMAT_LOG_WITHOUT_PACKETS,
  /* These only describe the machine. */
  ROCM_FORMAT_AGENTS,
  ROCM_FORMAT_SYSTEM,
  ROCM_FORMAT_ROCMINFO,
  /* These are not read. */
  ROCM_FORMAT_STATISTICS,
  ROCM_FORMAT_RPD,
  ROCM_FORMAT_V1_FRAGMENT,
  ROCM_FORMAT_BROKEN, /* only its name is that of a trace */
  ROCM_FORMAT_FOREIGN_TRACE,
  ROCM_FORMAT_UNKNOWN,
} RocmFormat;

typedef struct {
  char *path;
  RocmFormat format;
  const char *known_column; /* for CSV: a column that tells its header from a title */
  guint variant;            /* equal for two CSV files whose first rows are of one domain */
  gboolean is_void;         /* it is empty, unreadable or filled with zeros */
} RocmFile;

/* Tells a file's format from its content. */
RocmFile *rocm_file_new (const char *path);
void rocm_file_free (RocmFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RocmFile, rocm_file_free)

/* Why a file of a format gives no results by itself; NULL if it does, or is not ROCm's. */
const char *rocm_format_get_refusal (RocmFormat format);

static inline gboolean
rocm_format_has_records (RocmFormat format)
{
  return format < ROCM_FORMAT_AGENTS;
}

static inline gboolean
rocm_format_holds_whole_run (RocmFormat format)
{
  return format <= ROCM_FORMAT_V1_JSON;
}

static inline gboolean
rocm_format_is_machine (RocmFormat format)
{
  return format >= ROCM_FORMAT_AGENTS && format <= ROCM_FORMAT_ROCMINFO;
}
