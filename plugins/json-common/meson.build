# Ways to read and build JSON that several plugins share.
json_common_dep = declare_dependency(
  link_with: static_library(
    'json-common',
    files('document.c', 'members.c', 'verdicts.c'),
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
)
