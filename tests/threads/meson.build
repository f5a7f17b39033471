if get_option('b_sanitize') == 'thread'
  alias_target(
    'threads',
    shared_library('glib-locks', 'glib-locks.c', dependencies: [gio_dep, dependency('dl')]),
    executable('counter', 'counter.c', dependencies: gio_dep),
    profpipe_program,
    plugins,
    registry_modules,
  )
endif
