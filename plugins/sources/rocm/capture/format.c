/* SPDX-License-Identifier: Apache-2.0 */
/* Tells ROCm's files apart by how they begin. */
#include "format.h"

#include <string.h>

#include "aql/packet.h"
#include "log/log-line.h"

enum {
  SHORT_PEEK = 32 * 1024,
  /* A program may print much before its first packet, and a schema may lie deep in a database. */
  LONG_PEEK = 4 * 1024 * 1024,
  MOST_TITLE_LINES = 20,
};

/* The first entry whose columns are all in a header wins. Several entries for one format let its
 * reader name a column that is missing. */
static const struct {
  RocmFormat format;
  const char *columns[3];
} headers[] = {
  { ROCM_FORMAT_COUNTERS, { "Counter_Name", "Kernel_Name" } },
  { ROCM_FORMAT_COUNTERS, { "Counter_Value", "Dispatch_Id" } },
  { ROCM_FORMAT_RESULTS, { "KernelName", "Index" } },
  { ROCM_FORMAT_RESULTS, { "KernelName", "gpu-id" } },
  { ROCM_FORMAT_RESULTS, { "queue-id", "gpu-id" } },
  { ROCM_FORMAT_RESULTS, { "Kernel_Name", "GPU_ID" } },
  { ROCM_FORMAT_KERNELS, { "Kernel_Name", "Start_Timestamp" } },
  { ROCM_FORMAT_KERNELS, { "Kernel_Name", "Agent_Id" } },
  { ROCM_FORMAT_KERNELS, { "Kernel_Id", "Agent_Id" } },
  { ROCM_FORMAT_CALLS, { "Function", "Correlation_Id" } },
  { ROCM_FORMAT_CALLS, { "Domain", "Start_Timestamp" } },
  { ROCM_FORMAT_COPIES, { "Direction", "Start_Timestamp" } },
  { ROCM_FORMAT_MEMORY, { "Operation", "Kind", "Start_Timestamp" } },
  { ROCM_FORMAT_AGENTS, { "Node_Id", "Agent_Type" } },
  { ROCM_FORMAT_SYSTEM, { "gpu_soc" } },
  { ROCM_FORMAT_SYSTEM, { "gpu_arch", "cu_per_gpu" } },
  { ROCM_FORMAT_STATISTICS, { "TotalDurationNs", "Calls" } },
};

typedef struct {
  const char *data;
  gsize size;
} Head;

static gboolean
holds (Head head, const char *text)
{
  return memmem (head.data, head.size, text, strlen (text)) != NULL;
}

static GBytes *
peek (const char *path, ProfpipeInputMode mode, gsize limit, Head *head)
{
  GBytes *bytes = profpipe_peek_file (path, mode, limit);

  *head = (Head){ NULL, 0 };
  if (bytes != NULL)
    head->data = g_bytes_get_data (bytes, &head->size);
  if (head->data == NULL)
    head->data = "";
  return bytes;
}

static char **
split_cells (const char *line)
{
  char **cells = g_strsplit_set (line, ",;\t", -1);

  for (char **cell = cells; *cell != NULL; cell++)
    g_strstrip (g_strdelimit (*cell, "\"", ' '));
  return cells;
}

static int
find_cell (char **cells, const char *name)
{
  for (int i = 0; cells[i] != NULL; i++)
    if (g_ascii_strcasecmp (cells[i], name) == 0)
      return i;
  return -1;
}

/* HIP_RUNTIME_API and HIP_COMPILER_API share a file, so the first word stands for the domain. */
static guint
hash_domain (char **header, char **lines)
{
  int column = MAX (find_cell (header, "Domain"), find_cell (header, "Kind"));

  while (*lines != NULL && **lines == '\0')
    lines++;
  if (column < 0 || *lines == NULL)
    return 0;

  g_auto (GStrv) cells = split_cells (*lines);
  if (g_strv_length (cells) <= (guint) column)
    return 0;
  cells[column][strcspn (cells[column], "_")] = '\0';
  return g_str_hash (cells[column]);
}

static RocmFormat
sniff_csv (RocmFile *file, Head head)
{
  g_auto (GStrv) lines = g_strsplit_set (head.data, "\r\n", 2 * MOST_TITLE_LINES + 1);

  for (guint line = 0; line < 2 * MOST_TITLE_LINES && lines[line] != NULL; line++) {
    g_auto (GStrv) cells = split_cells (lines[line]);

    for (gsize i = 0; i < G_N_ELEMENTS (headers); i++) {
      const char *const *columns = headers[i].columns;
      gboolean matches = TRUE;

      for (gsize j = 0; matches && j < G_N_ELEMENTS (headers[i].columns) && columns[j] != NULL; j++)
        matches = find_cell (cells, columns[j]) >= 0;
      if (matches) {
        file->known_column = columns[0];
        file->variant = hash_domain (cells, lines + line + 1);
        return headers[i].format;
      }
    }
  }
  return ROCM_FORMAT_UNKNOWN;
}

static RocmFormat
sniff_database (const char *path)
{
  Head head;
  G_GNUC_UNUSED g_autoptr (GBytes) bytes = peek (path, PROFPIPE_INPUT_BINARY, LONG_PEEK, &head);

  if (holds (head, "rocpd_kernel_dispatch") || holds (head, "rocpd_info_"))
    return ROCM_FORMAT_ROCPD;
  if (holds (head, "rocpd_op") && holds (head, "rocpd_api"))
    return ROCM_FORMAT_RPD;
  if (holds (head, "rocpd_metadata"))
    return ROCM_FORMAT_ROCPD;
  if (holds (head, "TABLE KERN") || holds (head, "TABLE \"KERN\"") ||
      (holds (head, "BeginNs") && holds (head, "__section")))
    return ROCM_FORMAT_V1_DATABASE;
  return ROCM_FORMAT_UNKNOWN;
}

static RocmFormat
sniff_json (Head head)
{
  if (holds (head, "\"rocprofiler-sdk-tool\""))
    return ROCM_FORMAT_V3_JSON;
  if (holds (head, "\"BeginNs\"") && (holds (head, "\"traceEvents\"") || holds (head, "\"ph\"")))
    return ROCM_FORMAT_V1_JSON;
  if (holds (head, "\"traceEvents\"") || holds (head, "\"ph\"") ||
      holds (head, "\"schemaVersion\""))
    return ROCM_FORMAT_FOREIGN_TRACE;
  return ROCM_FORMAT_UNKNOWN;
}

static RocmFormat
sniff_log (const char *path)
{
  Head head;
  G_GNUC_UNUSED g_autoptr (GBytes) bytes = peek (path, PROFPIPE_INPUT_TEXT, LONG_PEEK, &head);
  RocmLogLine line;

  if ((holds (head, "HWq=") && holds (head, "(type=")) ||
      (holds (head, ROCM_QUEUE_ERROR) && holds (head, "Queue 0x")))
    return ROCM_FORMAT_LOG;
  if (holds (head, "dispatch[") && holds (head, "kernel-name("))
    return ROCM_FORMAT_RESULTS_TEXT;
  if (holds (head, "Dispatch_ID(") && holds (head, "Kernel_Name("))
    return ROCM_FORMAT_RESULTS_TEXT;
  if (rocm_log_line_find (head.data, head.size, &line))
    return head.size < LONG_PEEK && !holds (head, "(type=") ? ROCM_FORMAT_LOG_WITHOUT_PACKETS
                                                            : ROCM_FORMAT_LOG;
  if (holds (head, "aqlprofile API table load failed") ||
      (holds (head, "error(4") && holds (head, "(), ")))
    return ROCM_FORMAT_LOG_WITHOUT_PACKETS;
  if (holds (head, "HSA Agents") && holds (head, "Marketing Name:"))
    return ROCM_FORMAT_ROCMINFO;
  return ROCM_FORMAT_UNKNOWN;
}

static RocmFormat
sniff_text (RocmFile *file)
{
  Head head;
  G_GNUC_UNUSED g_autoptr (GBytes) bytes =
      peek (file->path, PROFPIPE_INPUT_TEXT, SHORT_PEEK, &head);
  const char *first = head.data + strspn (head.data, " \t\r\n");
  RocmFormat format = ROCM_FORMAT_UNKNOWN;

  if (*first == '\0' || memchr (head.data, '\0', MIN (head.size, 256)) != NULL)
    return ROCM_FORMAT_UNKNOWN;
  if (*first == ',' && holds (head, "\"ph\"") && head.size < 1024)
    return ROCM_FORMAT_V1_FRAGMENT;
  if (*first == '{' || *first == '[')
    format = sniff_json (head);
  if (format == ROCM_FORMAT_UNKNOWN)
    format = sniff_csv (file, head);
  return format == ROCM_FORMAT_UNKNOWN ? sniff_log (file->path) : format;
}

static RocmFormat
sniff (RocmFile *file)
{
  static const char sqlite_magic[] = "SQLite format 3";
  Head head;
  G_GNUC_UNUSED g_autoptr (GBytes) bytes =
      peek (file->path, PROFPIPE_INPUT_BINARY, SHORT_PEEK, &head);

  file->is_void = head.data[strspn (head.data, " \t\r\n")] == '\0';
  if (head.size >= sizeof sqlite_magic &&
      memcmp (head.data, sqlite_magic, sizeof sqlite_magic) == 0)
    return sniff_database (file->path);
  if (rocm_packets_are_plausible (head.data, head.size))
    return ROCM_FORMAT_RING;

  /* A dump has no mark of its own, so its name may vouch for one that is badly corrupt. */
  RocmFormat format = sniff_text (file);
  if (format == ROCM_FORMAT_UNKNOWN && head.size > 0 &&
      (g_str_has_suffix (file->path, ".aql") || g_str_has_suffix (file->path, ".aql.gz")))
    return ROCM_FORMAT_RING;
  return format;
}

RocmFile *
rocm_file_new (const char *path)
{
  RocmFile *file = g_new0 (RocmFile, 1);

  file->path = g_strdup (path);
  file->format = sniff (file);
  return file;
}

void
rocm_file_free (RocmFile *file)
{
  g_free (file->path);
  g_free (file);
}

const char *
rocm_format_get_refusal (RocmFormat format)
{
  if (rocm_format_is_machine (format))
    return "it only lists the agents, so the program ran no traced work or the other files of "
           "the run are missing";
  switch (format) {
  case ROCM_FORMAT_STATISTICS:
    return "it holds totals without events; the trace that they were summed from is needed";
  case ROCM_FORMAT_RPD:
    return "it is a rocmProfileData (.rpd) database, whose schema is not rocprofv3's rocpd";
  case ROCM_FORMAT_BROKEN:
    return "it is named as part of a run of rocprof, but is empty, unreadable or without its "
           "header";
  case ROCM_FORMAT_V1_FRAGMENT:
    return "it is the fragment of JSON that rocprof leaves when nothing was traced";
  default:
    return NULL;
  }
}
