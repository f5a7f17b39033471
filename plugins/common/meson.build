# What several plugins share. It uses only the public API and defines no GType, as each module has
# a copy.
common_dep = declare_dependency(
  link_with: static_library(
    'common',
    files(
      'communication-totals.c',
      'document.c',
      'members.c',
      'rounding.c',
      'strays.c',
      'verdicts.c',
    ),
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
)

subdir('report-page')
