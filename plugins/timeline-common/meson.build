# What the plugins that measure or draw a timeline share.
timeline_common_dep = declare_dependency(
  link_with: static_library(
    'timeline-common',
    files('strays.c'),
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
)
