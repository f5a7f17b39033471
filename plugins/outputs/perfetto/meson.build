plugin_specs += {
  'perfetto': {
    'sources': files('annotations.c', 'events.c', 'perfetto.c', 'plugin.c', 'stream.c', 'tracks.c'),
  },
}
