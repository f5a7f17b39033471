# Tolerant readers of events and summaries. The desktop application needs only these.
app_members_dep = declare_dependency(
  link_with: static_library('app-members', 'members.c', dependencies: json_glib_dep),
  include_directories: '.',
  dependencies: json_glib_dep,
)
