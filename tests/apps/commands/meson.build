test_specs += {
  'commands': {
    'sources': files(
      'commands.c',
      'test-archives.c',
      'test-cache.c',
      'test-diff.c',
      'test-gzip.c',
      'test-query.c',
      'test-results.c',
      'test-stored.c',
    ),
    'c_args': [
      sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
      archive_dep.found() ? ['-DHAVE_ARCHIVES'] : [],
    ],
    'dependencies': archive_dep,
  },
}
