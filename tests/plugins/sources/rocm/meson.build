test_specs += {
  'rocm': {
    'sources': files(
      'counters.c',
      'databases.c',
      'layout.c',
      'main.c',
      'packets.c',
      'runs.c',
      'samples.c',
      'traces.c',
    ),
    'dependencies': sqlite_dep,
    'c_args': [
      sqlite_dep.found() ? '-DHAVE_SQLITE' : [],
      cc.check_header('hsa/hsa_ext_amd.h') ? '-DHAVE_HSA' : [],
    ],
  },
}
