ascend_sources += files(
  'mindspore-links.c',
  'relation-parser.c',
  'scopes.c',
  'torch-links.c',
  'unexported.c',
)
