/* SPDX-License-Identifier: Apache-2.0 */
/* The machine's CPUs and GPUs, however a tool lists and numbers them. */
#include "agents.h"

#include <string.h>

/* Keys are in lower case and without punctuation: rocprofv3's, rocminfo's, then Omniperf's. */
static const struct {
  const char *keys[4];
  gsize offset;
} numbers[] = {
  { { "nodeid", "node" }, offsetof (RocmAgent, node) },
  { { "logicalnodeid" }, offsetof (RocmAgent, logical_node) },
  { { "cucount", "computeunit", "numcu", "cupergpu" }, offsetof (RocmAgent, compute_units) },
  { { "simdcount" }, offsetof (RocmAgent, simds) },
  { { "simdpercu", "simdspercu", "numsimd" }, offsetof (RocmAgent, simds_per_unit) },
  { { "wavefrontsize", "wavesize" }, offsetof (RocmAgent, wave_size) },
  { { "numxcc", "numxcd" }, offsetof (RocmAgent, dies) },
  { { "maxengineclkfcompute", "maxclockfreqmhz", "maxsclk" }, offsetof (RocmAgent, megahertz) },
};

static RocmAgent *
agent_new (void)
{
  RocmAgent *agent = g_new0 (RocmAgent, 1);

  agent->handle = -1;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    G_STRUCT_MEMBER (gint64, agent, numbers[i].offset) = -1;
  return agent;
}

static void
agent_free (RocmAgent *agent)
{
  g_free (agent->isa);
  g_free (agent->product);
  g_free (agent);
}

void
rocm_agents_init (RocmAgents *agents)
{
  agents->all = g_ptr_array_new_with_free_func ((GDestroyNotify) agent_free);
  agents->any = agent_new ();
}

void
rocm_agents_clear (RocmAgents *agents)
{
  g_ptr_array_unref (agents->all);
  agent_free (agents->any);
}

RocmAgent *
rocm_agents_add (RocmAgents *agents)
{
  RocmAgent *agent = agent_new ();

  g_ptr_array_add (agents->all, agent);
  return agent;
}

static void
learn_number (RocmAgent *agent, const char *word, const char *value)
{
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (numbers[i].keys); j++) {
      gint64 *member = &G_STRUCT_MEMBER (gint64, agent, numbers[i].offset);

      /* rocminfo writes `64(0x40)`. */
      if (*member < 0 && g_strcmp0 (word, numbers[i].keys[j]) == 0)
        *member = (gint64) MIN (g_ascii_strtoull (value, NULL, 10), G_MAXUINT16);
    }
}

void
rocm_agent_learn (RocmAgent *agent, const char *key, const char *value)
{
  char word[32] = "";
  gsize length = 0;

  for (; *key != '\0' && length < sizeof word - 1; key++)
    if (g_ascii_isalnum (*key))
      word[length++] = g_ascii_tolower (*key);

  if (g_strv_contains ((const char *[]){ "productname", "marketingname", "gpumodel", NULL },
                       word)) {
    if (agent->product == NULL && *value != '\0')
      agent->product = g_strdup (value);
  } else if (g_strv_contains ((const char *[]){ "name", "gpusoc", "gpuarch", NULL }, word)) {
    if (agent->isa == NULL && g_str_has_prefix (value, "gfx")) {
      agent->isa = g_strdup (value);
      agent->is_gpu = TRUE;
    }
  } else if (strcmp (word, "agenttype") == 0 || strcmp (word, "devicetype") == 0) {
    agent->is_gpu = g_ascii_strcasecmp (value, "GPU") == 0;
  } else if (g_ascii_isdigit (*value)) {
    learn_number (agent, word, value);
  }
}

void
rocm_agent_learn_json (RocmAgent *agent, const char *object, gsize length)
{
  gsize position = 0, key_length, value_length;
  const char *key, *value;

  while ((value = profpipe_json_next (object, length, &position, &key, &key_length,
                                      &value_length)) != NULL) {
    if (key == NULL || *value == '{' || *value == '[')
      continue;

    g_autofree char *name = profpipe_json_dup_text (key, key_length);
    g_autofree char *text = profpipe_json_dup_text (value, value_length);
    rocm_agent_learn (agent, name, text);
  }
}

int
rocm_agents_parse_device (RocmAgents *agents, const char *text)
{
  gint64 number;

  if (g_ascii_strncasecmp (text, "GPU", 3) == 0)
    agents->counts_by_type = TRUE;
  while (g_ascii_isalpha (*text))
    text++;
  if (!profpipe_parse_decimal (text, -1, 0, &number) || number < 0)
    return -1;
  return number <= G_MAXUINT16 ? (int) number : rocm_agents_find_handle (agents, number);
}

static gint64
number_of (const RocmAgent *agent)
{
  return agent->logical_node >= 0 ? agent->logical_node : agent->node;
}

void
rocm_agents_merge_last (RocmAgents *agents)
{
  guint last = agents->all->len - 1;
  const RocmAgent *agent = agents->all->pdata[last];

  for (guint i = 0; number_of (agent) >= 0 && i < last; i++) {
    RocmAgent *known = agents->all->pdata[i];

    if (number_of (known) != number_of (agent))
      continue;
    if (agent->handle >= 0)
      known->handle = agent->handle;
    g_ptr_array_remove_index (agents->all, last);
    return;
  }
}

int
rocm_agents_find_handle (RocmAgents *agents, gint64 handle)
{
  RocmAgent *found = NULL;
  gint64 next = 0;

  for (guint i = 0; i < agents->all->len; i++) {
    RocmAgent *agent = agents->all->pdata[i];

    if (agent->handle == handle && found == NULL)
      found = agent;
    next = MAX (next, number_of (agent) + 1);
  }
  if (found == NULL) {
    /* Garbage must not make the list, and with it each search, ever longer. */
    if (agents->all->len >= 4096)
      return (int) next;
    found = rocm_agents_add (agents);
    found->handle = handle;
    found->is_gpu = TRUE;
  }
  if (number_of (found) < 0)
    found->logical_node = next;
  return (int) number_of (found);
}

const RocmAgent *
rocm_agents_find_device (const RocmAgents *agents, int device)
{
  const RocmAgent *by_logical_node = NULL, *by_node = NULL, *by_type = NULL;
  int n_gpus = 0;

  for (guint i = 0; i < agents->all->len; i++) {
    const RocmAgent *agent = agents->all->pdata[i];

    if (!agent->is_gpu)
      continue;
    if (agent->logical_node == device && by_logical_node == NULL)
      by_logical_node = agent;
    if (agent->node == device && by_node == NULL)
      by_node = agent;
    if (n_gpus++ == device)
      by_type = agent;
  }
  /* Records name the logical node, unless the user or an older tool chose otherwise. */
  if (!agents->counts_by_type && (by_logical_node != NULL || by_node != NULL))
    return by_logical_node != NULL ? by_logical_node : by_node;
  return by_type != NULL ? by_type : agents->any;
}

ProfpipeTable *
rocm_agents_to_table (const RocmAgents *agents)
{
  if (agents->all->len == 0)
    return NULL;

  static const char *const texts[] = { "type", "product", "isa" };
  static const char *const counts[] = { "agent", "node", "compute_units", "wave_size", "dies" };
  ProfpipeTable *table = profpipe_table_new_typed ("agents", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    profpipe_table_add_column (table, texts[i], PROFPIPE_COLUMN_TEXT);
  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    profpipe_table_add_column (table, counts[i], PROFPIPE_COLUMN_INTEGER);
  for (guint i = 0; i < agents->all->len; i++) {
    const RocmAgent *agent = agents->all->pdata[i];
    const char *words[] = { agent->is_gpu ? "GPU" : "CPU", agent->product, agent->isa };
    gint64 values[] = { number_of (agent), agent->node, agent->compute_units, agent->wave_size,
                        agent->dies };
    int column = 0;

    profpipe_table_begin_row (table);
    for (gsize j = 0; j < G_N_ELEMENTS (words); j++)
      profpipe_table_set_text (table, column++, words[j]);
    for (gsize j = 0; j < G_N_ELEMENTS (values); j++)
      profpipe_table_set_integer (table, column++, values[j] >= 0 ? values[j] : G_MININT64);
  }
  return table;
}
