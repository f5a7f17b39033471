ascend_common_dep = declare_dependency(
  link_with: static_library(
    'ascend-common',
    files(
      'ascend-capture.c',
      'ascend-clock.c',
      'ascend-export.c',
      'ascend-info.c',
      'ascend-json.c',
      'ascend-layers.c',
      'ascend-report.c',
      'ascend-records.c',
      'ascend-tasks.c',
      'ascend-totals.c',
    ),
    dependencies: [profpipe_dep, json_common_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
  dependencies: json_common_dep,
)
