command_sources = files('diff-print.c', 'diff-read.c', 'diff.c', 'query.c', 'source.c')
if sqlite_dep.found()
  command_sources += files('query-database.c', 'query-print.c')
endif

profpipe_program = executable(
  'profpipe',
  files(
    'analyse.c',
    'closing-screen.c',
    'dry-run.c',
    'inspect.c',
    'main.c',
    'options-string.c',
    'progress.c',
  ),
  command_sources,
  c_args: sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  dependencies: [app_shared_dep, math_dep, sqlite_dep],
  install: true,
  install_rpath: bin_rpath,
)
programs += profpipe_program
