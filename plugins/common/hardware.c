/* SPDX-License-Identifier: Apache-2.0 */
#include "hardware.h"

void
hardware_set_count (ProfpipeSegment *segment, int device, ProfpipeDeviceFact fact, gint64 count)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, count);

  if (count > 0)
    profpipe_segment_set_device_fact (segment, NULL, device, fact, text);
}

void
hardware_add_unit_use (ProfpipeTable *table, const UnitUse *use)
{
  enum {
    NAME,
    SHAPES,
    CALLS,
    DURATION,
    UNIT,
    RATIO
  };

  profpipe_table_begin_row (table);
  profpipe_table_set_text (table, NAME, use->name);
  profpipe_table_set_text (table, SHAPES, use->shapes);
  profpipe_table_set_integer (table, CALLS, use->calls);
  profpipe_table_set_integer (table, DURATION, use->duration);
  profpipe_table_set_text (table, UNIT, use->unit);
  profpipe_table_set_real (table, RATIO, use->ratio);
}
