plugin_specs += {
  'timeline': {
    'sources': files('plugin.c', 'side-tracks.c', 'step-filter.c', 'trace-format.c', 'trace-view.c'),
    'dependencies': common_dep,
  },
}
