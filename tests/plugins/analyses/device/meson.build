test_specs += {
  'analysis': {
    'sources': files(
      'breakdown.c',
      'captures.c',
      'communication.c',
      'idle.c',
      'path.c',
      'scene.c',
      'tables.c',
    ),
  },
}
