fuzz_sources = files('capture.c', 'targets.c')
fuzz_args = ['-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir())]
if sqlite_dep.found()
  fuzz_args += '-DHAVE_SQLITE'
endif

test_specs += {'corpus': {'sources': fuzz_sources + files('replay.c'), 'c_args': fuzz_args}}

if get_option('fuzzing')
  fuzzer = executable(
    'fuzzer',
    'fuzzer.c',
    'mutator.c',
    fuzz_sources,
    c_args: fuzz_args,
    link_args: '-fsanitize=fuzzer',
    dependencies: profpipe_dep,
  )
  alias_target('fuzz', fuzzer, plugins)
endif
