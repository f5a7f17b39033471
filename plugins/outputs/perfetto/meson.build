plugin_specs += {
  'perfetto': {
    'sources': files(
      'annotations.c',
      'choice.c',
      'events.c',
      'job.c',
      'perfetto.c',
      'plugin.c',
      'rewriting.c',
      'stream.c',
      'tracks.c',
    ),
    'dependencies': common_dep,
  },
}
