fuzz_sources = files('capture.c', 'targets.c', '../../apps/desktop/model/store.c')
fuzz_dep = declare_dependency(
  include_directories: '../../apps/desktop/model',
  dependencies: [profpipe_dep, store_format_dep],
)
fuzz_args = ['-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir())]
if sqlite_dep.found()
  fuzz_args += '-DHAVE_SQLITE'
endif

test_specs += {
  'corpus': {
    'sources': fuzz_sources + files('replay.c'),
    'c_args': fuzz_args,
    'dependencies': fuzz_dep,
  },
}

# Every build declares it, so that clang-tidy finds its flags.
fuzzer = executable(
  'fuzzer',
  'fuzzer.c',
  'mutator.c',
  fuzz_sources,
  c_args: fuzz_args,
  link_args: '-fsanitize=fuzzer',
  dependencies: fuzz_dep,
  build_by_default: get_option('fuzzing'),
)
alias_target('fuzz', fuzzer, plugins)
