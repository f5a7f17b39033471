# Tolerant readers of events and summaries. The desktop application needs only these.
app_members_dep = declare_dependency(
  link_with: static_library('app-members', 'members.c', dependencies: json_glib_dep),
  include_directories: '.',
  dependencies: json_glib_dep,
)

# What the programs have in common: planning, worker processes and their supervision.
app_shared_dep = declare_dependency(
  link_with: static_library(
    'app-shared',
    files(
      'archives.c',
      'cluster.c',
      'lookalikes.c',
      'machine.c',
      'paths.c',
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
    archive_dep.found() ? files('unpack-gzip.c', 'unpack.c') : [],
    c_args: archive_dep.found() ? ['-DHAVE_ARCHIVES'] : [],
    dependencies: [profpipe_dep, archive_dep],
  ),
  include_directories: '.',
  dependencies: [profpipe_dep, app_members_dep],
)
