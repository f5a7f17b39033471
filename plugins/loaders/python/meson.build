python_dep = dependency(
  'python3-embed',
  version: '>= 3.9',
  include_type: 'system',
  required: get_option('python').require(has_introspection, error_message: 'it needs introspection'),
)
if not python_dep.found()
  subdir_done()
endif

loaders += gir[1]
loaders += shared_module(
  'loader',
  'loader.c',
  gnome.compile_resources('loader-files', 'loader.gresource.xml', c_name: 'loader_files'),
  name_prefix: '',
  c_args: '-DPYTHON_PROGRAM="@0@/bin/python@1@"'.format(
    python_dep.get_variable(pkgconfig: 'exec_prefix'),
    python_dep.version(),
  ),
  dependencies: [profpipe_dep, python_dep, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir / 'loaders' / 'python',
  install_rpath: '$ORIGIN/../../../..',
)
