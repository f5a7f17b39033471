plugin_specs += {
  'stacks': {
    'sources': files(
      'call-stacks.c',
      'feed.c',
      'flamegraph.c',
      'folded.c',
      'java.c',
      'nd4j.c',
      'parser.c',
      'plugin.c',
      'reader.c',
      'svg.c',
      'trim.c',
    ),
    'dependencies': math_dep,
  },
}
