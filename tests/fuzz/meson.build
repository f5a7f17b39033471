# The core is linked in whole and exported, so that the targets reach its private functions and the
# plugins still find it.
fuzz_dep = declare_dependency(
  link_whole: core_static,
  link_args: '-Wl,--export-dynamic',
  compile_args: '-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir()),
  dependencies: core_private_dep,
)

# Coverage of the targets' own code would only cost time.
fuzz_args = get_option('fuzzing') ? ['-fno-sanitize=fuzzer-no-link'] : []
if sqlite_dep.found()
  fuzz_args += '-DHAVE_SQLITE'
endif
if archive_dep.found()
  fuzz_args += '-DHAVE_ARCHIVES'
endif

fuzz_desktop_model = '../../apps/desktop/model'
fuzz_desktop = static_library(
  'fuzz-desktop',
  fuzz_desktop_model / 'about.c',
  fuzz_desktop_model / 'catalogue.c',
  fuzz_desktop_model / 'format.c',
  fuzz_desktop_model / 'modules.c',
  fuzz_desktop_model / 'place.c',
  fuzz_desktop_model / 'ranks.c',
  fuzz_desktop_model / 'results.c',
  fuzz_desktop_model / 'slices.c',
  fuzz_desktop_model / 'table-files.c',
  fuzz_desktop_model / 'table.c',
  dependencies: [profpipe_dep, app_members_dep, math_dep],
)
fuzz_commands = static_library(
  'fuzz-commands',
  command_sources,
  c_pch: gio_pch,
  dependencies: [cli_analyse_dep, columns_format_dep, math_dep, sqlite_dep],
)
fuzz_targets = static_library(
  'fuzz-targets',
  files('capture.c', 'desktop.c', 'pieces.c', 'programs.c', 'targets.c'),
  archive_dep.found() ? files('archive.c') : [],
  sqlite_dep.found() ? files('columns.c') : [],
  c_args: fuzz_args,
  include_directories: fuzz_desktop_model,
  link_with: [fuzz_commands, fuzz_desktop],
  dependencies: [
    fuzz_dep.partial_dependency(compile_args: true, includes: true, sources: true),
    cli_analyse_dep,
    columns_format_dep,
    archive_dep,
    sqlite_dep,
  ],
)
fuzz_dep = declare_dependency(link_with: fuzz_targets, dependencies: fuzz_dep)

test_specs += {'corpus': {'sources': files('replay.c'), 'private': true, 'dependencies': fuzz_dep}}

# Every build declares it, so that clang-tidy finds its flags.
fuzzer = executable(
  'fuzzer',
  'fuzzer.c',
  'mutator.c',
  c_args: fuzz_args,
  link_args: '-fsanitize=fuzzer',
  dependencies: fuzz_dep,
  build_by_default: get_option('fuzzing'),
)
alias_target('fuzz', fuzzer, plugins)
