rocm_sources = files('hooks.c', 'parser.c', 'plugin.c')
subdir('aql')
subdir('capture')
subdir('counters')
subdir('log')
subdir('readers')
subdir('recording')

plugin_specs += {
  'rocm': {
    'sources': rocm_sources,
    'dependencies': [declare_dependency(include_directories: '.'), common_dep, sqlite_image_dep],
  },
}
