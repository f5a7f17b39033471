/* SPDX-License-Identifier: Apache-2.0 */
/* HSA status codes, and errors that carry one. */
#include "status.h"

#include <string.h>

static const struct {
  int code;
  const char *name;
} statuses[] = {
  { 0, "HSA_STATUS_SUCCESS" },
  { 1, "HSA_STATUS_INFO_BREAK" },
  { 44, "HSA_STATUS_CU_MASK_REDUCED" },
  { 0x1000, "HSA_STATUS_ERROR" },
  { 0x1001, "HSA_STATUS_ERROR_INVALID_ARGUMENT" },
  { 0x1002, "HSA_STATUS_ERROR_INVALID_QUEUE_CREATION" },
  { 0x1003, "HSA_STATUS_ERROR_INVALID_ALLOCATION" },
  { 0x1004, "HSA_STATUS_ERROR_INVALID_AGENT" },
  { 0x1005, "HSA_STATUS_ERROR_INVALID_REGION" },
  { 0x1006, "HSA_STATUS_ERROR_INVALID_SIGNAL" },
  { 0x1007, "HSA_STATUS_ERROR_INVALID_QUEUE" },
  { 0x1008, "HSA_STATUS_ERROR_OUT_OF_RESOURCES" },
  { 0x1009, "HSA_STATUS_ERROR_INVALID_PACKET_FORMAT" },
  { 0x100a, "HSA_STATUS_ERROR_RESOURCE_FREE" },
  { 0x100b, "HSA_STATUS_ERROR_NOT_INITIALIZED" },
  { 0x100c, "HSA_STATUS_ERROR_REFCOUNT_OVERFLOW" },
  { 0x100d, "HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS" },
  { 0x100e, "HSA_STATUS_ERROR_INVALID_INDEX" },
  { 0x100f, "HSA_STATUS_ERROR_INVALID_ISA" },
  { 0x1010, "HSA_STATUS_ERROR_INVALID_CODE_OBJECT" },
  { 0x1011, "HSA_STATUS_ERROR_INVALID_EXECUTABLE" },
  { 0x1012, "HSA_STATUS_ERROR_FROZEN_EXECUTABLE" },
  { 0x1013, "HSA_STATUS_ERROR_INVALID_SYMBOL_NAME" },
  { 0x1014, "HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED" },
  { 0x1015, "HSA_STATUS_ERROR_VARIABLE_UNDEFINED" },
  { 0x1016, "HSA_STATUS_ERROR_EXCEPTION" },
  { 0x1017, "HSA_STATUS_ERROR_INVALID_ISA_NAME" },
  { 0x1018, "HSA_STATUS_ERROR_INVALID_CODE_SYMBOL" },
  { 0x1019, "HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL" },
  { 0x1020, "HSA_STATUS_ERROR_INVALID_FILE" },
  { 0x1021, "HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER" },
  { 0x1022, "HSA_STATUS_ERROR_INVALID_CACHE" },
  { 0x1023, "HSA_STATUS_ERROR_INVALID_WAVEFRONT" },
  { 0x1024, "HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP" },
  { 0x1025, "HSA_STATUS_ERROR_INVALID_RUNTIME_STATE" },
  { 0x1026, "HSA_STATUS_ERROR_FATAL" },
  { 40, "HSA_STATUS_ERROR_INVALID_MEMORY_POOL" },
  { 41, "HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION" },
  { 42, "HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION" },
  { 43, "HSA_STATUS_ERROR_MEMORY_FAULT" },
  { 45, "HSA_STATUS_ERROR_OUT_OF_REGISTERS" },
  { 46, "HSA_STATUS_ERROR_RESOURCE_BUSY" },
  { 47, "HSA_STATUS_ERROR_NOT_SUPPORTED" },
};

const char *
rocm_status_get_name (gint64 status)
{
  for (gsize i = 0; i < G_N_ELEMENTS (statuses); i++)
    if (statuses[i].code == status)
      return statuses[i].name;
  return NULL;
}

gint64
rocm_status_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (statuses); i++)
    if (strcmp (statuses[i].name, name) == 0)
      return statuses[i].code;
  return -1;
}

gboolean
rocm_fail_in (const char *function, GError **error, ProfpipeError code, RocmStatus status,
              const char *path, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *detail = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, PROFPIPE_ERROR, (int) code, "%s: %s (0x%x): %s(), %s", path,
               rocm_status_get_name (status), status, function, detail);
  return FALSE;
}

const char *
rocm_error_get_cause (const GError *error, const char *path)
{
  if (!g_str_has_prefix (error->message, path))
    return error->message;

  const char *rest = error->message + strlen (path);
  return rest + strspn (rest, ":, ");
}
