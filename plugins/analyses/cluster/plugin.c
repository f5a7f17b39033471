/* SPDX-License-Identifier: Apache-2.0 */
#include "cluster.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "collectives", collectives_parser_get_type ());
  profpipe_registry_add_stage (registry, "collective-stats", collective_stats_get_type ());
  profpipe_registry_add_stage (registry, "job-timeline", job_timeline_get_type ());
  profpipe_registry_add_stage (registry, "rank-digest", rank_digest_get_type ());
  profpipe_registry_add_stage (registry, "cluster-tables", cluster_tables_get_type ());
  profpipe_registry_add_stage (registry, "cluster", cluster_parser_get_type ());
  profpipe_registry_add_stage (registry, "cluster-communication",
                               cluster_communication_get_type ());
  profpipe_registry_add_stage (registry, "cluster-report", cluster_report_get_type ());
}
