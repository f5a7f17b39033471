rocm_sources += files(
  'format.c',
  'layout.c',
  'names.c',
)
