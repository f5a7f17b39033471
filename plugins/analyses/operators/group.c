/* SPDX-License-Identifier: Apache-2.0 */
/* A group's cost, and its place under the roofline. */
#include <string.h>

#include "study.h"

static ProfpipeCall *
make_call (const Group *self)
{
  static const ProfpipeField fields[N_TEXTS] = {
    PROFPIPE_FIELD_SHAPES,       PROFPIPE_FIELD_DATA_TYPES, PROFPIPE_FIELD_ARGUMENTS,
    PROFPIPE_FIELD_STRIDES,      PROFPIPE_FIELD_FORMATS,    PROFPIPE_FIELD_OUTPUT_SHAPES,
    PROFPIPE_FIELD_OUTPUT_TYPES, PROFPIPE_FIELD_ATTENDED,
  };
  ProfpipeCall *call = profpipe_call_new (self->name);

  for (gsize i = 0; i < N_TEXTS; i++)
    if (self->texts[i] != NULL)
      profpipe_call_set_text (call, fields[i], self->texts[i]);
  return call;
}

const char *
group_apply_formula (Group *self, const char *usual_type)
{
  self->flops = self->bytes = self->elements = NAN;
  self->precision = -1;
  if (self->texts[TEXT_SHAPES] == NULL ||
      (self->formula == NULL && self->texts[TEXT_OUTPUT_SHAPES] == NULL))
    return usual_type;

  g_autoptr (ProfpipeCall) call = make_call (self);
  profpipe_call_assume_type (call, usual_type);
  if (self->formula != NULL)
    self->formula->cost (call, self->formula);
  else
    cost_by_category (call, self->category);
  self->estimated = profpipe_call_get_cost (call, &self->flops, &self->bytes);

  /* A bias or a list of sizes may come before the first matrix. */
  int first = 0;
  while (first < profpipe_call_count_arguments (call, NULL) &&
         profpipe_call_get_rank (call, first) < 2)
    first++;
  if (profpipe_call_get_rank (call, first) < 2)
    first = 0;
  self->rank = profpipe_call_get_rank (call, first);
  self->elements = profpipe_call_count_elements (call, first);
  self->width = profpipe_call_get_dimension (call, first, -1);

  const char *type = profpipe_call_get_part (call, PROFPIPE_FIELD_DATA_TYPES, (guint) first);
  int precision = precision_find (type);
  if (is_matrix_work (self->category))
    self->precision = precision;
  return precision >= 0 && !g_str_has_prefix (type, "float8") ? precision_get_name (precision)
                                                              : usual_type;
}

/* Only the kernel tells whether it shortened float32; and if it beats the peak, it did. */
static void
settle_precision (Group *self)
{
  int full = precision_find ("float32"), shortened = precision_find ("tfloat32");

  if (self->precision != full)
    return;

  int told = precision_find (profpipe_event_get_text (self->longest, PROFPIPE_FIELD_PRECISION));
  if (told >= 0)
    self->precision = told;
  else if (self->peaks != NULL && !isnan (self->peaks->flops[shortened]) &&
           self->flops * (double) self->calls > self->peaks->flops[full] * (double) self->total)
    self->precision = shortened;
}

void
group_rate (Group *self)
{
  settle_precision (self);
  self->least_time = NAN;
  if (self->is_copy && self->category == KERNEL_CLASS_COPY && !isnan (self->bytes))
    self->bound = "copy";
  if (self->peaks == NULL || self->bound != NULL)
    return;

  double moving = self->bytes / self->peaks->bytes, computing = 0, at_peak = 0;
  if (is_matrix_work (self->category)) {
    computing = self->precision >= 0 ? self->flops / self->peaks->reachable[self->precision] : NAN;
    at_peak = self->precision >= 0 ? self->flops / self->peaks->flops[self->precision] : NAN;
  }
  if (isnan (moving) || isnan (computing))
    return;
  self->least_time = MAX (moving, computing);
  self->bound = self->total / self->calls < SHORT_CALL ? "latency"
                : at_peak > moving                     ? "compute"
                                                       : "memory";
}

double
group_get_efficiency (const Group *self)
{
  return self->total > 0 ? self->least_time * (double) self->calls / (double) self->total : NAN;
}

void
group_describe_inputs (const Group *self, GString *shapes, GString *types)
{
  const char *list = self->texts[TEXT_SHAPES], *value = NULL;
  const char *type = self->texts[TEXT_TYPES] != NULL ? self->texts[TEXT_TYPES] : "";
  gsize length = list != NULL ? strlen (list) : 0, position = 0, size = 0;

  g_string_truncate (shapes, 0);
  g_string_truncate (types, 0);
  if (list == NULL || *list != '[' || !profpipe_json_check (list, length, &size, NULL))
    return;
  g_string_append_c (shapes, '[');
  while ((value = profpipe_json_next (list, length, &position, NULL, NULL, &size))) {
    gsize type_length = strcspn (type, ";");

    if (size > strlen ("[]")) {
      if (shapes->len > 1) {
        g_string_append_c (shapes, ',');
        g_string_append_c (types, ';');
      }
      g_string_append_len (shapes, value, (gssize) size);
      g_string_append_len (types, type, (gssize) type_length);
    }
    type += type_length + (type[type_length] != '\0');
  }
  g_string_append_c (shapes, ']');
}
