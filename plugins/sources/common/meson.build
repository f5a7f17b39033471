# What several sources share.
sqlite_image_dep = declare_dependency()
if sqlite_dep.found()
  sqlite_image_dep = declare_dependency(
    link_with: static_library(
      'sqlite-image',
      'sqlite-image.c',
      dependencies: [profpipe_dep, sqlite_dep],
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ),
    compile_args: '-DHAVE_SQLITE',
    dependencies: sqlite_dep,
    include_directories: '.',
  )
endif
