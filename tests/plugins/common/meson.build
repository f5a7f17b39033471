test_specs += {
  'kernel-classes': {
    'sources': files('kernel-classes.c'),
    'dependencies': common_dep,
    'c_args': '-DBUNDLED="@0@"'.format(meson.project_source_root() / 'data' / 'kernels.classes'),
  },
  'keyed-list': {'sources': files('keyed-list.c'), 'dependencies': common_dep},
  'steps': {'sources': files('steps.c'), 'dependencies': common_dep},
}
