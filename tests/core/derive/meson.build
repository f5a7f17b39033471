test_specs += {
  'derive': {
    'sources': files('ranks.c', 'strays.c', 'test-derive.c', 'tools.c'),
    'private': true,
  },
}
