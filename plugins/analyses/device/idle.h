/* SPDX-License-Identifier: Apache-2.0 */
/* What the measuring of idle time hands to its findings. */
#pragma once

#include "gaps.h"
#include "ledger.h"

/* The idle time that one finding may claim. */
typedef struct {
  ProfpipeIntervals *times;
  Span open; /* not yet among the times */
  Ledger ledger;
  gint64 frames;  /* that began in it */
  gint64 stacked; /* its part in operators whose call stacks were recorded */
  gint64 passed;  /* its part after the user's thread had handed the work on */
} Account;

typedef enum {
  ACCOUNT_HOST,
  ACCOUNT_INPUT,
  ACCOUNT_ONCE,
  ACCOUNT_KERNEL_GAPS,
  ACCOUNT_HELD,
  ACCOUNT_UNKNOWN,
  N_ACCOUNTS
} AccountId;

typedef struct {
  Gaps gaps;
  Account accounts[N_ACCOUNTS];
  Ledger waits;           /* in which the host sat until the device had run dry */
  gint64 synchronisation; /* the part of the host's account in and just after those */
  gint64 latency;         /* from launches that came late to the start of their work */
  gint64 timing;          /* excused: a benchmark's own synchronisation */
} Idle;

/* Adds the findings on all causes. */
void judge_idle (Analysis *analysis, const Idle *idle);

/* Without a device, says where the host's time goes and what to record. */
void describe_lone_host (Analysis *analysis);

#define ADVICE_ON_COMPILATION                                                                      \
  "Code is compiled on first use. Leave that out of measurements by warming up before you "        \
  "record, and keep the compiler's cache to shorten the start."
#define ADVICE_ON_CAPTURE                                                                          \
  "A graph is being captured, so launches run no kernels, by design. That is no bottleneck: "      \
  "record the steps that replay the graph."

/* Each returns the advice, and what it names. */
char *advise_on_host (const Analysis *analysis, const Idle *idle, Culprit *culprit);
char *advise_on_warm_up (const Analysis *analysis, const Idle *idle, Culprit *culprit);

/* `ledger` is NULL without a device. */
void judge_input (Analysis *self, const Loss *loss, const Ledger *ledger);
