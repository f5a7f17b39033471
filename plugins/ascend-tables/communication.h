/* SPDX-License-Identifier: Apache-2.0 */
/* msprof's analysis of the communication operators, sorted into steps and classes. */
#pragma once

#include "document.h"
#include "tables.h"

#define TIME_INFO "Communication Time Info"
#define BANDWIDTH_INFO "Communication Bandwidth Info"
#define START_TIME "Start Timestamp(us)"
#define TRANSIT_TIME "Transit Time(ms)"
#define TRANSIT_SIZE "Transit Size(MB)"
#define BANDWIDTH "Bandwidth(GB/s)"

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

/* A sum that prints as Python's would: as an integer while all its terms are. */
typedef struct {
  double value;
  gboolean is_float;
} Sum;

void sum_add (Sum *self, Span number);
void sum_append (GString *out, const char *key, Sum sum);

/* Appends a member with the quotient at four decimals, or 0 if the divisor is next to nothing. */
void append_ratio (GString *out, const char *key, double dividend, double divisor);

/* Appends the member "Total Op Info". */
void communication_append_total (GString *out, const GPtrArray *operators);

/* Appends the members of one class in communication_matrix.json. */
void communication_append_matrix (GString *out, const GPtrArray *operators, OperatorClass class,
                                  gboolean for_torch);
