support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'support.c',
    c_args: '-DPROFPIPE_PROGRAM="@0@"'.format(meson.project_build_root() / 'apps/cli/profpipe'),
    dependencies: [gio_dep, json_glib_dep],
  ),
  include_directories: '.',
)
