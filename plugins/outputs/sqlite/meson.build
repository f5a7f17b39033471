sqlite_sources = files('hook.c', 'plugin.c')
if sqlite_dep.found()
  sqlite_sources += files('database.c', 'events.c', 'inserter.c', 'summary.c', 'tables.c')
endif

plugin_specs += {
  'sqlite': {
    'sources': sqlite_sources,
    'dependencies': sqlite_dep,
    'c_args': sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  },
}
