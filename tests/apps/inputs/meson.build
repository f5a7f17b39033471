test_specs += {
  'inputs': {
    'sources': files(
      'inputs.c',
      'sources.c',
      'test-damage.c',
      'test-faults.c',
      'test-jobs.c',
      'test-limits.c',
      'test-places.c',
      'test-scale.c',
      'test-spreadsheets.c',
      'test-values.c',
    ),
    'c_args': sqlite_dep.found() ? ['-DHAVE_SQLITE'] : [],
  },
}
