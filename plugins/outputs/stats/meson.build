plugin_specs += {'kernel-stats': {'sources': files('kernel-stats.c', 'plugin.c', 'table-stats.c')}}
