/* SPDX-License-Identifier: Apache-2.0 */
/* A call's text fields, read as tensors and numbers. */
#include <math.h>

#include "model/segment-private.h"

#define MOST_DIMENSIONS 12

typedef struct {
  int rank;
  gboolean is_list;
  double elements;
  double dimensions[MOST_DIMENSIONS];
} Tensor;

struct _ProfpipeCall {
  GObject parent_instance;

  char *name, *assumed_type;
  GArray *inputs, *strides, *outputs; /* Tensor */
  GPtrArray *parts[PROFPIPE_N_FIELDS];
  double flops, bytes;
  gboolean estimated, used_assumption;
};

G_DEFINE_FINAL_TYPE (ProfpipeCall, profpipe_call, G_TYPE_OBJECT)

static void
profpipe_call_finalize (GObject *object)
{
  ProfpipeCall *self = PROFPIPE_CALL (object);

  g_free (self->name);
  g_free (self->assumed_type);
  g_array_unref (self->inputs);
  g_array_unref (self->strides);
  g_array_unref (self->outputs);
  for (gsize i = 0; i < G_N_ELEMENTS (self->parts); i++)
    g_clear_pointer (&self->parts[i], g_ptr_array_unref);
  G_OBJECT_CLASS (profpipe_call_parent_class)->finalize (object);
}

static void
profpipe_call_class_init (ProfpipeCallClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_call_finalize;
}

static void
profpipe_call_init (ProfpipeCall *self)
{
  self->inputs = g_array_new (FALSE, FALSE, sizeof (Tensor));
  self->strides = g_array_new (FALSE, FALSE, sizeof (Tensor));
  self->outputs = g_array_new (FALSE, FALSE, sizeof (Tensor));
  self->flops = self->bytes = NAN;
}

ProfpipeCall *
profpipe_call_new (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  ProfpipeCall *self = g_object_new (PROFPIPE_TYPE_CALL, NULL);
  self->name = g_strdup (name);
  return self;
}

const char *
profpipe_call_get_name (ProfpipeCall *self)
{
  g_return_val_if_fail (PROFPIPE_IS_CALL (self), NULL);

  return self->name;
}

/* A dynamic dimension is written as -1, and makes the number of elements unknown. */
static Tensor
read_tensor (const char *list, gsize length, gboolean may_nest)
{
  Tensor tensor = { .elements = 1 };
  gsize position = 0, size = 0;
  const char *value = NULL;
  double listed = 0;

  while (*list == '[' &&
         (value = profpipe_json_next (list, length, &position, NULL, NULL, &size))) {
    gint64 number = -1;

    if (*value == '[' && may_nest) {
      tensor.is_list = TRUE;
      listed += read_tensor (value, size, FALSE).elements;
    } else if (tensor.rank == MOST_DIMENSIONS) {
      tensor.elements = NAN;
    } else {
      gboolean is_known = profpipe_json_get_decimal (value, size, 0, &number) && number >= 0;
      tensor.dimensions[tensor.rank] = is_known ? (double) number : NAN;
      tensor.elements *= tensor.dimensions[tensor.rank++];
    }
  }
  return tensor.is_list ? (Tensor){ .is_list = TRUE, .elements = listed } : tensor;
}

static void
read_tensors (GArray *tensors, const char *text)
{
  gsize length = strlen (text), position = 0, size = 0;
  const char *value = NULL;

  g_array_set_size (tensors, 0);
  if (*text != '[' || !profpipe_json_check (text, length, &size, NULL))
    return;
  while ((value = profpipe_json_next (text, length, &position, NULL, NULL, &size))) {
    Tensor tensor = read_tensor (value, size, TRUE);
    g_array_append_val (tensors, tensor);
  }
}

void
profpipe_call_set_text (ProfpipeCall *self, ProfpipeField field, const char *text)
{
  g_return_if_fail (PROFPIPE_IS_CALL (self) && field < PROFPIPE_N_FIELDS);

  text = text != NULL ? text : "";
  if (field == PROFPIPE_FIELD_SHAPES) {
    read_tensors (self->inputs, text);
  } else if (field == PROFPIPE_FIELD_STRIDES) {
    read_tensors (self->strides, text);
  } else if (field == PROFPIPE_FIELD_OUTPUT_SHAPES) {
    read_tensors (self->outputs, text);
  } else {
    g_autofree char **parts = g_strsplit (text, ";", -1);

    g_clear_pointer (&self->parts[field], g_ptr_array_unref);
    self->parts[field] = g_ptr_array_new_with_free_func (g_free);
    for (char **part = parts; *part != NULL; part++)
      g_ptr_array_add (self->parts[field], *part);
  }
}

const char *
profpipe_call_get_part (ProfpipeCall *self, ProfpipeField field, guint position)
{
  g_return_val_if_fail (self != NULL && field < PROFPIPE_N_FIELDS, "");

  const GPtrArray *parts = self->parts[field];
  return parts != NULL && position < parts->len ? parts->pdata[position] : "";
}

void
profpipe_call_assume_type (ProfpipeCall *self, const char *type)
{
  g_return_if_fail (PROFPIPE_IS_CALL (self));

  g_free (self->assumed_type);
  self->assumed_type = g_strdup (type);
}

int
profpipe_call_count_arguments (ProfpipeCall *self, int *n_results)
{
  g_return_val_if_fail (self != NULL, 0);

  if (n_results != NULL)
    *n_results = (int) self->outputs->len;
  return (int) self->inputs->len;
}

static guint
place_of (int position)
{
  return (guint) (position >= 0 ? position : -(position + 1));
}

static const Tensor *
find_among (const GArray *tensors, int position)
{
  static const Tensor none;

  return place_of (position) < tensors->len ? &g_array_index (tensors, Tensor, place_of (position))
                                            : &none;
}

static const Tensor *
find_tensor (const ProfpipeCall *self, int position)
{
  return find_among (position >= 0 ? self->inputs : self->outputs, position);
}

int
profpipe_call_get_rank (ProfpipeCall *self, int position)
{
  g_return_val_if_fail (self != NULL, 0);

  return find_tensor (self, position)->rank;
}

double
profpipe_call_get_dimension (ProfpipeCall *self, int position, int axis)
{
  g_return_val_if_fail (self != NULL, NAN);

  const Tensor *tensor = find_tensor (self, position);
  if (axis < 0)
    axis += tensor->rank;
  return axis >= 0 && axis < tensor->rank ? tensor->dimensions[axis] : NAN;
}

static double
size_of (const char *type)
{
  static const struct {
    const char *type;
    double size;
  } sizes[] = {
    { "bfloat16", 2 }, { "float32", 4 },     { "float16", 2 },     { "float64", 8 },
    { "int64", 8 },    { "int32", 4 },       { "int16", 2 },       { "int8", 1 },
    { "uint64", 8 },   { "uint32", 4 },      { "uint16", 2 },      { "uint8", 1 },
    { "bool", 1 },     { "float8_e4m3", 1 }, { "float8_e5m2", 1 }, { "float8_e8m0", 1 },
  };

  for (gsize i = 0; type != NULL && i < G_N_ELEMENTS (sizes); i++)
    if (strcmp (type, sizes[i].type) == 0)
      return sizes[i].size;
  return NAN;
}

double
profpipe_call_get_element_size (ProfpipeCall *self, int position)
{
  g_return_val_if_fail (self != NULL, NAN);

  double size = size_of (profpipe_call_get_part (
      self, position >= 0 ? PROFPIPE_FIELD_DATA_TYPES : PROFPIPE_FIELD_OUTPUT_TYPES,
      place_of (position)));
  if (!isnan (size) || !find_tensor (self, position)->is_list)
    return size;
  self->used_assumption = TRUE;
  return size_of (self->assumed_type);
}

double
profpipe_call_count_elements (ProfpipeCall *self, int position)
{
  g_return_val_if_fail (self != NULL, 0);

  /* Without dimensions, only the type tells a tensor of one element from what is no tensor. */
  const Tensor *tensor = find_tensor (self, position);
  return tensor->rank > 0 || tensor->is_list ||
                 !isnan (profpipe_call_get_element_size (self, position))
             ? tensor->elements
             : 0;
}

double
profpipe_call_count_bytes (ProfpipeCall *self, int position)
{
  g_return_val_if_fail (self != NULL, 0);

  const Tensor *tensor = find_tensor (self, position);
  const Tensor *strides = find_among (self->strides, position);
  double elements = profpipe_call_count_elements (self, position);

  if (elements == 0)
    return 0;
  for (int axis = 0; position >= 0 && strides->rank == tensor->rank && axis < tensor->rank; axis++)
    if (strides->dimensions[axis] == 0)
      elements /= tensor->dimensions[axis];
  return elements * profpipe_call_get_element_size (self, position);
}

double
profpipe_call_get_value (ProfpipeCall *self, int position, guint index)
{
  const char *text = profpipe_call_get_part (self, PROFPIPE_FIELD_ARGUMENTS, (guint) position);
  char *end = NULL;

  for (gboolean is_list = strchr (text, ',') != NULL; is_list && index > 0; index--) {
    text = strchr (text, ',');
    if (text == NULL)
      return NAN;
    text++;
  }
  text += *text == '[';
  if (g_ascii_strncasecmp (text, "true", 4) == 0)
    return 1;
  if (g_ascii_strncasecmp (text, "false", 5) == 0)
    return 0;

  double value = g_ascii_strtod (text, &end);
  return end > text ? value : NAN;
}

static double
check_amount (double amount)
{
  return amount >= 0 && amount < 0x1p63 ? round (amount) : NAN;
}

void
profpipe_call_set_cost (ProfpipeCall *self, double flops, double bytes, gboolean estimated)
{
  g_return_if_fail (PROFPIPE_IS_CALL (self));

  self->flops = check_amount (flops);
  self->bytes = check_amount (bytes);
  self->estimated = estimated || self->used_assumption;
}

gboolean
profpipe_call_get_cost (ProfpipeCall *self, double *flops, double *bytes)
{
  g_return_val_if_fail (PROFPIPE_IS_CALL (self), FALSE);

  *flops = self->flops;
  *bytes = self->bytes;
  return self->estimated;
}
