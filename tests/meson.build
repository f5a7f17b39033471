# Each folder adds `name: {'sources': ...}` to this dictionary. Optional keys: 'private' (link the
# core statically, to reach its private functions), 'dependencies', 'c_args', 'depends', 'timeout'.
test_specs = {}

subdir('support')
subdir('core/model')
subdir('core/derive')
subdir('core/io')
subdir('core/pipeline')
subdir('plugins')
subdir('kit')
subdir('apps')
subdir('fuzz')
subdir('threads')

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_SLICE': 'always-malloc',
  'PROFPIPE_PLUGIN_PATH': plugin_build_dir,
  'PYTHONDONTWRITEBYTECODE': '1',
})

foreach name, spec : test_specs
  test(
    name,
    executable(
      'test-' + name,
      spec['sources'],
      c_args: spec.get('c_args', []),
      c_pch: spec['sources'].length() > 5 ? gio_pch : [],
      dependencies: [
        spec.get('private', false) ? core_private_dep : profpipe_dep,
        support_dep,
        spec.get('dependencies', []),
      ],
    ),
    args: ['--tap', '--keep-going'],
    protocol: 'tap',
    env: test_env,
    depends: [plugins, programs, spec.get('depends', [])],
    timeout: spec.get('timeout', 600),
  )
endforeach
