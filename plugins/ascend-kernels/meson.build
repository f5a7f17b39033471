plugin_specs += {
  'ascend-kernels': {
    'sources': files(
      'kernel-details.c',
      'plugin.c',
      'step-trace-time.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
