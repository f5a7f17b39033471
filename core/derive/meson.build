core_sources += files(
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
