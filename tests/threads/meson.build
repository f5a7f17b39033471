# For a build with -Db_sanitize=thread. Every build declares them, so that clang-tidy finds their flags.
alias_target(
  'threads',
  shared_library(
    'glib-locks',
    'glib-locks.c',
    dependencies: [gio_dep, threads_dep, dependency('dl')],
    build_by_default: false,
  ),
  executable('counter', 'counter.c', dependencies: gio_dep, build_by_default: false),
  profpipe_program,
  plugins,
  registry_modules,
)
