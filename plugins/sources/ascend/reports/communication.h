/* SPDX-License-Identifier: Apache-2.0 */
/* msprof's analysis of the communication operators, sorted into steps and classes. */
#pragma once

#include "communication-totals.h"
#include "device/exchanges.h"
#include "tables.h"

typedef enum {
  CLASS_P2P,
  CLASS_COLLECTIVE,
  N_CLASSES
} OperatorClass;

typedef struct {
  char *key;  /* `<name>@<group>` */
  Span info;  /* its object in communication.json */
  Span links; /* its object in communication_matrix.json */
} Operator;

typedef struct {
  char *key;
  GPtrArray *classes[N_CLASSES]; /* of Operator */
} Step;

/* Sorts operators into the steps of the capture's shape. Returns an array of Step. */
GPtrArray *communication_sort_into_steps (const AscendCapture *capture, ProfpipeContext *context,
                                          const GPtrArray *operators);

/* Appends the members of one class in communication_matrix.json. */
void communication_append_matrix (GString *out, const GPtrArray *operators, OperatorClass class,
                                  gboolean for_torch);

/* Appends what msprof's analysis says of one collective: its object in communication.json and that
 * in the matrix. Returns its key, or NULL if it has no tasks. */
char *communication_analyse (const AscendExchanges *exchanges, guint32 place, GString *info,
                             GString *links);
