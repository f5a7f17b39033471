plugin_specs += {
  'timeline-store': {
    'sources': files('lanes.c', 'plugin.c', 'timeline-store.c'),
  },
}
