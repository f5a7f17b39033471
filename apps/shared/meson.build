# Tolerant readers of the lists in events and summaries.
app_members_dep = declare_dependency(
  link_with: static_library('app-members', 'members.c', dependencies: profpipe_dep),
  include_directories: '.',
  dependencies: profpipe_dep,
)
