# The main command, which profpipe-mpi shares.
cli_analyse_dep = declare_dependency(
  link_with: static_library(
    'cli-analyse',
    files(
      'analyse.c',
      'closing-screen.c',
      'commands.c',
      'dry-run.c',
      'inspect.c',
      'options-string.c',
      'progress.c',
    ),
    dependencies: app_supervisor_dep,
  ),
  include_directories: '.',
  dependencies: app_supervisor_dep,
)

command_sources = files(
  'cache.c',
  'diff-gate.c',
  'diff-job.c',
  'diff-json.c',
  'diff-match.c',
  'diff-print.c',
  'diff-read.c',
  'diff-steps.c',
  'diff-tables.c',
  'diff.c',
  'job-folders.c',
  'query.c',
  'source-cache.c',
  'source.c',
  'survey.c',
)
columns_sources = files('columns-order.c', 'columns.c', 'query-search.c', 'query-tables.c')
if sqlite_dep.found()
  command_sources += columns_sources + files('query-database.c', 'query-job.c', 'query-print.c')
endif

profpipe_program = executable(
  'profpipe',
  files('main.c'),
  command_sources,
  c_args: sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  c_pch: gio_pch,
  dependencies: [cli_analyse_dep, columns_format_dep, math_dep, sqlite_dep],
  install: true,
  install_rpath: bin_rpath,
)
programs += profpipe_program
