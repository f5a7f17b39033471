/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_PRODUCT_FORMULAS:
 *
 * The product that holds each [class@Profpipe.Formula] that plugins add. They go before the
 * bundled ones.
 */
#define PROFPIPE_PRODUCT_FORMULAS "formulas"

/**
 * ProfpipeCall:
 *
 * What is known of a call of an operator, and what a formula makes of it.
 *
 * A position counts the arguments from 0. Results, where they are recorded, count down from -1.
 * Nothing is known of a position that the call lacks.
 */
#define PROFPIPE_TYPE_CALL (profpipe_call_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeCall, profpipe_call, PROFPIPE, CALL, GObject)

/**
 * profpipe_call_new:
 * @name: the operator's name
 *
 * Makes a call of which nothing else is known.
 *
 * Returns: (transfer full): the call
 */
PROFPIPE_API ProfpipeCall *profpipe_call_new (const char *name);

/**
 * profpipe_call_get_name:
 * @self: a call
 *
 * Gets the operator's name.
 *
 * Returns: the name
 */
PROFPIPE_API const char *profpipe_call_get_name (ProfpipeCall *self);

/**
 * profpipe_call_set_text:
 * @self: a call
 * @field: a field that holds a text
 * @text: (nullable): in the form that [enum@Profpipe.Field] gives
 *
 * Tells the call's shapes, data types, arguments, strides and so on.
 */
PROFPIPE_API void profpipe_call_set_text (ProfpipeCall *self, ProfpipeField field,
                                          const char *text);

/**
 * profpipe_call_get_part:
 * @self: a call
 * @field: a field whose text is parted by `;`
 * @position: which part
 *
 * Gets an argument's data type, format or value.
 *
 * Returns: the text; empty if it is unknown
 */
PROFPIPE_API const char *profpipe_call_get_part (ProfpipeCall *self, ProfpipeField field,
                                                 guint position);

/**
 * profpipe_call_assume_type:
 * @self: a call
 * @type: a data type
 *
 * Gives a type to lists of tensors, for which none is recorded. A cost that rests on it is an
 * estimate.
 */
PROFPIPE_API void profpipe_call_assume_type (ProfpipeCall *self, const char *type);

/**
 * profpipe_call_count_arguments:
 * @self: a call
 * @n_results: (out) (optional): the number of recorded results
 *
 * Counts the arguments.
 *
 * Returns: their number
 */
PROFPIPE_API int profpipe_call_count_arguments (ProfpipeCall *self, int *n_results);

/**
 * profpipe_call_get_rank:
 * @self: a call
 * @position: an argument or result
 *
 * Counts a tensor's dimensions.
 *
 * Returns: their number; 0 for anything but a tensor
 */
PROFPIPE_API int profpipe_call_get_rank (ProfpipeCall *self, int position);

/**
 * profpipe_call_get_dimension:
 * @self: a call
 * @position: an argument or result
 * @axis: counted from 0, or back from -1
 *
 * Gets a tensor's dimension.
 *
 * Returns: its length; NaN if there is none, so that a cost made from it is unknown
 */
PROFPIPE_API double profpipe_call_get_dimension (ProfpipeCall *self, int position, int axis);

/**
 * profpipe_call_count_elements:
 * @self: a call
 * @position: an argument or result
 *
 * Counts the elements of a tensor or a list of tensors.
 *
 * Returns: their number; 0 for anything else
 */
PROFPIPE_API double profpipe_call_count_elements (ProfpipeCall *self, int position);

/**
 * profpipe_call_get_element_size:
 * @self: a call
 * @position: an argument or result
 *
 * Measures one element.
 *
 * Returns: its bytes; NaN if its type is unknown
 */
PROFPIPE_API double profpipe_call_get_element_size (ProfpipeCall *self, int position);

/**
 * profpipe_call_count_bytes:
 * @self: a call
 * @position: an argument or result
 *
 * Measures a tensor, without the dimensions along which it is only broadcast.
 *
 * Returns: its bytes; 0 for anything but tensors, and NaN if their type is unknown
 */
PROFPIPE_API double profpipe_call_count_bytes (ProfpipeCall *self, int position);

/**
 * profpipe_call_get_value:
 * @self: a call
 * @position: an argument
 * @index: a place in its list. A list of one value, or a lone value, holds for every place
 *
 * Gets a number among the arguments. True is 1.
 *
 * Returns: the number; NaN if it was not recorded
 */
PROFPIPE_API double profpipe_call_get_value (ProfpipeCall *self, int position, guint index);

/**
 * profpipe_call_set_cost:
 * @self: a call
 * @flops: its floating-point operations, of which a multiply-add is two; NaN or below 0 if unknown
 * @bytes: the least that it must read and write; likewise
 * @estimated: whether these rest on something that was not recorded
 *
 * Gives the call its cost.
 */
PROFPIPE_API void profpipe_call_set_cost (ProfpipeCall *self, double flops, double bytes,
                                          gboolean estimated);

/**
 * profpipe_call_get_cost:
 * @self: a call
 * @flops: (out): its floating-point operations, or NaN
 * @bytes: (out): its bytes, or NaN
 *
 * Gets the cost. One past 2^63 is unknown.
 *
 * Returns: whether it is an estimate
 */
PROFPIPE_API gboolean profpipe_call_get_cost (ProfpipeCall *self, double *flops, double *bytes);

/**
 * ProfpipeFormulaFunc:
 * @call: a call with shapes
 * @user_data: (closure): what was given with the function
 *
 * Works out a cost, and gives it to [method@Profpipe.Call.set_cost]. It is asked once for each
 * distinct call, on any thread.
 */
typedef void (*ProfpipeFormulaFunc) (ProfpipeCall *call, gpointer user_data);

/**
 * ProfpipeFormula:
 *
 * The cost of an operator. A parser adds it to [const@Profpipe.PRODUCT_FORMULAS].
 */
#define PROFPIPE_TYPE_FORMULA (profpipe_formula_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeFormula, profpipe_formula, PROFPIPE, FORMULA, GObject)

/**
 * profpipe_formula_new:
 * @name: the operator's name, or a kernel's operator type
 * @category: a class of `kernels.classes`. The FLOPs of `product`, `convolution` and `attention`
 *   are held against the matrix unit's peak for the type of the first tensor
 * @function: (scope notified) (closure user_data) (destroy destroy): works out the cost
 * @user_data: for @function
 * @destroy: (nullable): frees @user_data
 *
 * Makes a formula. All device work that is launched within a call is charged to it.
 *
 * Returns: (transfer full): the formula
 */
PROFPIPE_API ProfpipeFormula *profpipe_formula_new (const char *name, const char *category,
                                                    ProfpipeFormulaFunc function,
                                                    gpointer user_data, GDestroyNotify destroy);

/**
 * profpipe_formula_get_name:
 * @self: a formula
 * @category: (out) (optional) (transfer none): the operator's category
 *
 * Tells what the formula is for.
 *
 * Returns: the operator's name
 */
PROFPIPE_API const char *profpipe_formula_get_name (ProfpipeFormula *self, const char **category);

/**
 * profpipe_formula_apply:
 * @self: a formula
 * @call: a call of its operator
 *
 * Gives a call its cost.
 */
PROFPIPE_API void profpipe_formula_apply (ProfpipeFormula *self, ProfpipeCall *call);

G_END_DECLS
