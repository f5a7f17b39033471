if sqlite_dep.found()
  test_specs += {'sqlite': {'sources': files('sqlite.c'), 'dependencies': sqlite_dep}}
endif
