plugin_specs += {
  'timeline-store': {
    'sources': files('lanes.c', 'plugin.c', 'timeline-store.c'),
    'dependencies': common_dep,
  },
}

# The file's layout, for its readers.
store_format_dep = declare_dependency(include_directories: 'format')
