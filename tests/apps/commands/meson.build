test_specs += {
  'commands': {
    'sources': files('commands.c', 'test-diff.c', 'test-query.c'),
    'c_args': sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  },
}
