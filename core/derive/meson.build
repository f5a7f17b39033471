core_sources += files(
  'acquittal.c',
  'join.c',
  'layout.c',
  'operators.c',
  'places.c',
  'selection.c',
  'step-owners.c',
  'step-windows.c',
  'strays.c',
  'tally.c',
  'walk.c',
)
