/* SPDX-License-Identifier: Apache-2.0 */
/* Idle time by what the host ran in it. */
#pragma once

#include "analysis.h"
#include "keyed-list.h"

typedef struct {
  HostPlace place;
  gint64 total, gaps;
  Span longest; /* of its unbroken stretches */

  Span stretch;      /* the latest */
  gconstpointer gap; /* that it lies in */
  gint64 in_gap;
} Entry;

typedef struct {
  KeyedList entries;
  Entry *latest;
  gint64 total;
  gint64 kinds[N_BLOCKING_KINDS];
} Ledger;

void ledger_init (Ledger *self);
void ledger_clear (Ledger *self);

/* Spans come in the order of time. `gap` only tells one gap from the next. */
const Entry *ledger_charge (Ledger *self, const HostPlace *place, Span span, gconstpointer gap);

/* Orders the entries by falling total. */
void ledger_sort (Ledger *self);

/* The parts of a place that are named, the time in which all of them ran, and its longest stretch.
 */
typedef struct {
  HostPlace place;
  gint64 total;
  Span longest;
} Culprit;

/* Names what explains most of the time of one kind, or of all for HOST_KIND_PLAIN, as deeply as it
 * stays true. The total is 0 if nothing that was recorded explains enough. */
Culprit ledger_find_culprit (const Ledger *self, HostKind kind);

/* The call with most time, however little that is. */
Culprit ledger_find_call (const Ledger *self);

/* The blocking kind with most time, or HOST_KIND_PLAIN if none has a share of the total. */
HostKind ledger_find_kind (const Ledger *self, double share);

/* Such as "hipFree in aten::mm at train.py(7): main (1.25 ms)". */
char *culprit_describe (const Culprit *self);

/* Gives a finding the same names and place as that text. */
void culprit_set_evidence (const Culprit *self, ProfpipeFinding *finding);
