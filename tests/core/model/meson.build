test_specs += {'stack-tree': {'sources': files('stacks.c')}}
test_specs += {
  'model': {
    'sources': files('test-model.c', 'test-segment.c', 'test-storage.c', 'test-time.c', 'test-timeline.c'),
    'private': true,
  },
}
test_specs += {'sweeper': {'sources': files('test-sweeper.c'), 'private': true}}
