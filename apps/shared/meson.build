# What the programs have in common: planning, worker processes and their supervision.
app_shared_dep = declare_dependency(
  link_with: static_library(
    'app-shared',
    files('plugin-guard.c'),
    files('archives.c', 'scratch.c'),
    archive_dep.found() ? files('unpack-gzip.c', 'unpack.c') : [],
    files('plan.c', 'process.c', 'settings.c', 'supervisor.c', 'task.c', 'terminal.c', 'worker.c'),
    c_args: archive_dep.found() ? ['-DHAVE_ARCHIVES'] : [],
    dependencies: [profpipe_dep, archive_dep],
  ),
  include_directories: '.',
  dependencies: profpipe_dep,
)
