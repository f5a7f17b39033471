plugin_specs += {
  'timeline-store': {
    'sources': files('joins.c', 'lanes.c', 'plugin.c', 'table-store.c', 'timeline-store.c'),
    'dependencies': common_dep,
  },
}
