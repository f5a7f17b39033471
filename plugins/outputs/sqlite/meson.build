sqlite_sources = files(
  'columns-file.c',
  'columns-hook.c',
  'database.c',
  'events.c',
  'hook.c',
  'plugin.c',
  'rows.c',
  'summary.c',
  'tables.c',
)
if sqlite_dep.found()
  sqlite_sources += files('sqlite-file.c')
endif

plugin_specs += {
  'sqlite': {
    'sources': sqlite_sources,
    'dependencies': [columns_format_dep, common_dep, math_dep, sqlite_dep],
    'c_args': sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  },
}
