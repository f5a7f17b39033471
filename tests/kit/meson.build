# The example is built here too, for the sanitizers and clang-tidy. CI also builds it as users do.
example_folder = meson.project_source_root() / 'docs' / 'examples'
kit_modules = [
  shared_module(
    'toylog',
    [example_folder / 'plugin.c', example_folder / 'parser.c', example_folder / 'slowest.c'],
    name_prefix: '',
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  fs.copyfile(example_folder / 'toylog.ini'),
]
test(
  'example',
  executable('test-toylog', example_folder / 'test-toylog.c', dependencies: profpipe_dep),
  args: ['--tap', '--keep-going'],
  protocol: 'tap',
  env: {'PROFPIPE_PLUGIN_PATH': meson.current_build_dir(), 'G_SLICE': 'always-malloc'},
  depends: [plugins, kit_modules],
)

# Two plugins that add findings; a test copies them to where they are loaded.
foreach name, source : {'late-start': example_folder / 'late-start.c', 'adviser': 'adviser.c'}
  kit_modules += shared_module(
    name,
    source,
    name_prefix: '',
    name_suffix: 'module',
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

# The suffix keeps it from being loaded until a test copies it.
kit_modules += shared_module(
  'unruly',
  'unruly.c',
  name_prefix: '',
  name_suffix: 'module',
  dependencies: profpipe_dep,
  gnu_symbol_visibility: 'hidden',
)

test_specs += {
  'kit': {
    'sources': files('findings.c', 'python.c', 'test-kit.c'),
    'c_args': [
      '-DMODULE_FOLDER="@0@"'.format(meson.current_build_dir()),
      '-DSAMPLE="@0@"'.format(example_folder / 'sample.toylog'),
      '-DEXAMPLES="@0@"'.format(example_folder),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
      '-DHAS_PYTHON=@0@'.format(python_dep.found().to_int()),
      '-DHAS_SQLITE=@0@'.format(sqlite_dep.found().to_int()),
    ],
    'depends': [kit_modules, loaders],
  },
}

# What .ci/abi compares with the baseline.
shared_library(
  'profpipe-abi',
  ['abi.c', enums[1]],
  link_whole: core_static,
  include_directories: public_include,
  dependencies: core_deps,
  build_by_default: false,
)
