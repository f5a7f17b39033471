rocm_sources += files(
  'agents.c',
  'arguments.c',
  'footprint.c',
  'launches.c',
  'recording.c',
  'tracks.c',
)
