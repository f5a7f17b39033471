test_specs += {
  'operators': {
    'sources': files(
      'findings.c',
      'formulas.c',
      'hardware.c',
      'modules.c',
      'peaks.c',
      'samples.c',
      'workload.c',
    ),
  },
}
