rocm_sources += files(
  'agents.c',
  'arguments.c',
  'footprint.c',
  'lanes.c',
  'launches.c',
  'recording.c',
  'tracks.c',
)
