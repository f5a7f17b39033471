if sqlite_dep.found()
  test_specs += {
    'columns': {
      'sources': files('test-columns.c') + columns_sources,
      'dependencies': [cli_analyse_dep, columns_format_dep, math_dep, sqlite_dep],
    },
  }
endif
