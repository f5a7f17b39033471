rocm_sources += files(
  'chip.c',
  'counter-tables.c',
  'counters.c',
  'formula.c',
  'metrics.c',
)
