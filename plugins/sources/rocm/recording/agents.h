/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* A CPU or GPU. A number that is not known is -1. */
typedef struct {
  gint64 handle, node, logical_node;
  gboolean is_gpu;
  char *isa, *product;
  gint64 compute_units, simds, simds_per_unit, wave_size, dies, megahertz;
} RocmAgent;

typedef struct {
  GPtrArray *all;
  RocmAgent *any;          /* what holds for every GPU that the list lacks */
  gboolean counts_by_type; /* the records say `GPU 0` rather than `Agent 2` */
} RocmAgents;

void rocm_agents_init (RocmAgents *agents);
void rocm_agents_clear (RocmAgents *agents);
RocmAgent *rocm_agents_add (RocmAgents *agents);

/* Takes one fact, under the name that any of the tools has for it. The first value stays. */
void rocm_agent_learn (RocmAgent *agent, const char *key, const char *value);
void rocm_agent_learn_json (RocmAgent *agent, const char *object, gsize length);

/* Each process, pass and form of a run lists the agents again. This drops the agent that was added
 * last if one of its number is known, which takes over its handle. */
void rocm_agents_merge_last (RocmAgents *agents);

/* The device number in `2`, `Agent 2` or `GPU 0`; -1 if there is none. */
int rocm_agents_parse_device (RocmAgents *agents, const char *text);

/* The device number for an opaque handle. One that is not listed gets the next free number. */
int rocm_agents_find_handle (RocmAgents *agents, gint64 handle);

/* Never NULL. */
const RocmAgent *rocm_agents_find_device (const RocmAgents *agents, int device);

/* The table `agents`, or NULL without any. */
ProfpipeTable *rocm_agents_to_table (const RocmAgents *agents);
