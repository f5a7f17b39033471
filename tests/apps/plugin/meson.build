# A tiny source, and stages that misbehave to order.
test_plugin = shared_module(
  'notes',
  files('faults.c', 'notes.c', 'plugin.c'),
  name_prefix: '',
  dependencies: profpipe_dep,
  gnu_symbol_visibility: 'hidden',
)
configure_file(input: 'notes.ini', output: 'notes.ini', copy: true)
test_plugin_folder = meson.current_build_dir()
