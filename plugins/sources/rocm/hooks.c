/* SPDX-License-Identifier: Apache-2.0 */
/* The hooks `aql-packets` and `kernel-counters`, which write the parser's tables as CSV. */
#include "aql/packet.h"
#include "counters/counters.h"
#include "stages.h"

static gboolean
write_tables (ProfpipeContext *context, const char *product, GError **error)
{
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, product);

  for (guint i = 0; i < tables->len; i++) {
    g_autofree char *name = g_strconcat (profpipe_table_get_name (tables->pdata[i]), ".csv", NULL);
    ProfpipeOutput *output = profpipe_context_create_output (context, name, error);

    if (output == NULL)
      return FALSE;
    profpipe_table_write_csv (tables->pdata[i], output);
  }
  return TRUE;
}

typedef struct {
  GObject parent;
} RocmPacketsHook;

static void
describe_packets (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Writes a row for each AQL packet");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, ROCM_PRODUCT_PACKETS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, "aql_packets.csv");
}

static gboolean
write_packets (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
               GError **error)
{
  return write_tables (context, ROCM_PRODUCT_PACKETS, error);
}

PROFPIPE_DEFINE_POST_HOOK (RocmPacketsHook, rocm_packets_hook, NULL, describe_packets,
                           write_packets)

typedef struct {
  GObject parent;
} RocmCountersHook;

static void
describe_counters (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Writes AMD GPU counters and derived metrics, by kernel and by dispatch");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, ROCM_PRODUCT_COUNTERS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, "kernel_counters.csv");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, "dispatch_counters.csv");
}

static gboolean
write_counters (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
                GError **error)
{
  return write_tables (context, ROCM_PRODUCT_COUNTERS, error);
}

PROFPIPE_DEFINE_POST_HOOK (RocmCountersHook, rocm_counters_hook, NULL, describe_counters,
                           write_counters)
