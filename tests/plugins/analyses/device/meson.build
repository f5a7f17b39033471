test_specs += {
  'analysis': {
    'sources': files(
      'breakdown.c',
      'captures.c',
      'communication.c',
      'details.c',
      'host.c',
      'idle.c',
      'path.c',
      'scene.c',
      'tables.c',
    ),
  },
}
