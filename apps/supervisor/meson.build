# What the programs have in common: flags, worker processes, signals and the terminal.
app_supervisor_dep = declare_dependency(
  link_with: static_library(
    'app-supervisor',
    files(
      'budget.c',
      'exhaustion.c',
      'machine.c',
      'plan.c',
      'plugin-guard.c',
      'process.c',
      'scratch.c',
      'seats.c',
      'settings.c',
      'shrinking.c',
      'stamp.c',
      'supervisor.c',
      'task.c',
      'terminal.c',
      'worker.c',
    ),
    c_pch: gio_pch,
    dependencies: [profpipe_dep, app_members_dep],
  ),
  include_directories: '.',
  dependencies: [profpipe_dep, app_members_dep],
)
