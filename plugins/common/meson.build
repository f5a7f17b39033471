# What several plugins share. It uses only the public API and defines no GType, as each module has
# a copy.
common_dep = declare_dependency(
  link_with: static_library(
    'common',
    files(
      'call-stack.c',
      'communication-totals.c',
      'data-files.c',
      'document.c',
      'hardware.c',
      'host-calls.c',
      'kernel-classes.c',
      'keyed-list.c',
      'members.c',
      'origins.c',
      'rank-lists.c',
      'rounding.c',
      'torch-fields.c',
      'steps/inference.c',
      'steps/markers.c',
      'steps/period.c',
      'steps/serving.c',
    ),
    c_args: '-DPLUGIN_SUBDIR="@0@"'.format(plugin_subdir),
    c_pch: gio_pch,
    dependencies: [profpipe_dep, dependency('dl')],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
)

# The modules find these in this folder beside them, here as in an installation.
foreach name : ['devices.peaks', 'kernels.classes']
  configure_file(
    input: '../../data' / name,
    output: name,
    copy: true,
    install_dir: plugin_dir / 'common',
  )
endforeach

subdir('report-page')
