test_specs += {
  'cluster': {
    'sources': files(
      'job.c',
      'test-damage.c',
      'test-files.c',
      'test-findings.c',
      'test-groups.c',
      'test-matching.c',
      'test-runs.c',
      'test-stages.c',
      'test-timeline.c',
      'trace.c',
    ),
    'c_args': mpi_dep.found() ? ['-DMPI_PROGRAM="@0@"'.format(profpipe_mpi_program.full_path())] : [],
  },
}
