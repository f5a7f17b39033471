test_specs += {
  'ascend': {
    'sources': files(
      'capture/test-capture.c',
      'capture/test-losses.c',
      'export/test-evidence.c',
      'export/test-exporter.c',
      'export/test-msprof.c',
      'fixture.c',
      'framework/test-mindspore.c',
      'framework/test-torch.c',
      'relation/test-relation.c',
      'reports/test-reports.c',
    ),
    'dependencies': declare_dependency(include_directories: '.'),
  },
}
test_specs += {'minddata': {'sources': files('minddata/minddata.c')}}
test_specs += {'ascend-memory': {'sources': files('memory/memory.c')}}
test_specs += {'ascend-communication': {'sources': files('reports/communication.c')}}
test_specs += {'ascend-tables': {'sources': files('reports/tables.c')}}

# No stage offers the builder by itself, so its sources are compiled in.
ascend_folder = '../../../../plugins/sources/ascend'
test_specs += {
  'ascend-builder': {
    'sources': files(
      'device/builder.c',
      ascend_folder / 'capture/layers.c',
      ascend_folder / 'capture/task-classes.c',
      ascend_folder / 'device/bandwidths.c',
      ascend_folder / 'device/builder.c',
      ascend_folder / 'device/builder-communication.c',
      ascend_folder / 'device/builder-overlap.c',
      ascend_folder / 'device/builder-tasks.c',
      ascend_folder / 'device/exchanges.c',
      ascend_folder / 'device/lanes.c',
      ascend_folder / 'device/memory-tables.c',
      ascend_folder / 'device/statistics.c',
      ascend_folder / 'device/table-rows.c',
      ascend_folder / 'device/cells.c',
      ascend_folder / 'device/summary.c',
      ascend_folder / 'device/tasks.c',
      ascend_folder / 'export/communication.c',
    ),
    'dependencies': declare_dependency(
      include_directories: ascend_folder,
      dependencies: [common_dep, math_dep],
    ),
  },
}

test_specs += {
  'ascend-raw': {
    'sources': files(
      'raw/recorder.c',
      'raw/test-counters.c',
      'raw/test-joins.c',
      'raw/test-samples.c',
      'raw/test-slices.c',
      'raw/test-sources.c',
    ),
  },
}

if sqlite_dep.found()
  test_specs += {
    'ascend-database': {
      'sources': files('database/database.c', 'database/one-result.c'),
      'dependencies': sqlite_dep,
    },
  }
endif
