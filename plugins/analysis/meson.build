plugin_specs += {
  'analysis': {
    'sources': files(
      'analysis.c',
      'breakdown.c',
      'communication.c',
      'critical-path.c',
      'devices.c',
      'findings.c',
      'hardware.c',
      'host.c',
      'idle.c',
      'input.c',
      'kernels.c',
      'links.c',
      'members.c',
      'memory.c',
      'plugin.c',
      'rows.c',
      'source.c',
      'tally.c',
    ),
  },
}
