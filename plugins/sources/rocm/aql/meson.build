rocm_sources += files(
  'packet-table.c',
  'packet.c',
  'read-ring.c',
  'status.c',
)
