# One good module, and one for each way in which a module can be wrong.
registry_modules = []
foreach name : ['good', 'rival', 'old-abi', 'no-entry']
  registry_modules += shared_module(
    name,
    'module.c',
    name_prefix: '',
    c_args: '-DMODULE_' + name.underscorify().to_upper(),
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

test_specs += {
  'pipeline': {
    'sources': files(
      'puppets.c',
      'test-batch.c',
      'test-file.c',
      'test-findings.c',
      'test-output.c',
      'test-registry.c',
      'test-run.c',
    ),
    'c_args': ['-DMODULE_FOLDER="@0@"'.format(meson.current_build_dir())],
    'depends': registry_modules,
  },
}
