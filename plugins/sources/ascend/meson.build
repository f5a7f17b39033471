ascend_sources = files('plugin.c')
subdir('capture')
subdir('database')
subdir('device')
subdir('export')
subdir('framework')
subdir('memory')
subdir('minddata')
subdir('raw')
subdir('relation')
subdir('reports')
subdir('summaries')

plugin_specs += {
  'ascend': {
    'sources': ascend_sources,
    'dependencies': [declare_dependency(include_directories: '.'), common_dep, sqlite_image_dep],
  },
}
