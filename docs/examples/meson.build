# A plugin that is built against an installed profpipe. Copy this folder to begin your own.
project('toylog', 'c', version: '0.1', meson_version: '>= 1.0', default_options: ['warning_level=2'])

# The functions of a stage take all their parameters, used or not.
add_project_arguments('-Wno-unused-parameter', language: 'c')

profpipe = dependency('profpipe-1')
plugin_dir = get_option('plugindir')
if plugin_dir == ''
  # pkg-config escapes the blanks in a path.
  plugin_dir = profpipe.get_variable('plugindir').replace('\\ ', ' ')
endif

plugin = shared_module(
  'toylog',
  ['plugin.c', 'parser.c', 'slowest.c'],
  name_prefix: '',
  dependencies: profpipe,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
)

# A stock pipeline lies beside its module, in the build folder too.
pipeline = import('fs').copyfile('toylog.ini', install: true, install_dir: plugin_dir)

test(
  'toylog',
  executable('test-toylog', 'test-toylog.c', dependencies: profpipe),
  env: {'PROFPIPE_PLUGIN_PATH': meson.current_build_dir()},
  depends: [plugin, pipeline],
)
