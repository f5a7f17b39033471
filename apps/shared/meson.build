# What the programs have in common: planning, worker processes and their supervision.
app_shared_dep = declare_dependency(
  link_with: static_library(
    'app-shared',
    files('plugin-guard.c'),
    files('scratch.c'),
    files('plan.c', 'process.c', 'settings.c', 'supervisor.c', 'task.c', 'terminal.c', 'worker.c'),
    dependencies: profpipe_dep,
  ),
  include_directories: '.',
  dependencies: profpipe_dep,
)
