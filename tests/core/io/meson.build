test_specs += {
  'readers': {
    'sources': files(
      'faulty-disk.c',
      'reading.c',
      'test-input.c',
      'test-json.c',
      'test-output.c',
      'test-room.c',
      'test-stream.c',
      'test-table.c',
      'test-text.c',
      'test-trace.c',
      'test-typed-table.c',
      'test-walk.c',
    ),
    'private': true,
  },
}
