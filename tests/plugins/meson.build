test_specs += {'kineto': {'sources': files('kineto/kineto.c')}}
test_specs += {'stacks': {'sources': files('stacks/stacks.c')}}
test_specs += {'kernel-stats': {'sources': files('kernel-stats/kernel-stats.c')}}
test_specs += {
  'ascend': {
    'sources': files(
      'ascend-common/fixture.c',
      'ascend-common/test-capture.c',
      'ascend-common/test-losses.c',
      'ascend-kernels/test-reports.c',
      'framework/test-mindspore.c',
      'framework/test-torch.c',
      'msprof/test-exporter.c',
      'msprof/test-msprof.c',
      'relation/test-relation.c',
      'timeline/test-trace-view.c',
    ),
    'dependencies': declare_dependency(include_directories: 'ascend-common'),
  },
}
test_specs += {
  'analysis': {
    'sources': files(
      'analysis/breakdown.c',
      'analysis/captures.c',
      'analysis/communication.c',
      'analysis/idle.c',
      'analysis/scene.c',
      'analysis/tables.c',
    ),
  },
}
subdir('rocm')
test_specs += {'minddata': {'sources': files('minddata/minddata.c')}}
test_specs += {'ascend-memory': {'sources': files('ascend-memory/memory.c')}}
test_specs += {'ascend-communication': {'sources': files('ascend-tables/communication.c')}}
test_specs += {'ascend-tables': {'sources': files('ascend-tables/tables.c')}}
test_specs += {
  'perfetto': {'sources': files('perfetto/decoder.c', 'perfetto/engine.c', 'perfetto/perfetto.c')},
}
test_specs += {'report': {'sources': files('report/report.c')}}
if sqlite_dep.found()
  test_specs += {'sqlite': {'sources': files('sqlite/sqlite.c'), 'dependencies': sqlite_dep}}
endif
