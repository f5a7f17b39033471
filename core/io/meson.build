core_sources += files('output.c', 'reporter.c')
core_sources += files(
  'content-decode.c',
  'content-map.c',
  'folder.c',
  'input.c',
  'json-document.c',
  'json-rewrite.c',
  'json-scan.c',
  'json.c',
  'number.c',
  'text.c',
  'tlv.c',
)
