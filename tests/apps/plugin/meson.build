# A tiny source, and stages that misbehave to order.
test_plugin = shared_module(
  'notes',
  files('faults.c', 'notes.c', 'plugin.c'),
  name_prefix: '',
  dependencies: profpipe_dep,
  gnu_symbol_visibility: 'hidden',
)
test_plugin = [test_plugin, fs.copyfile('notes.ini')]
test_plugin_folder = meson.current_build_dir()
