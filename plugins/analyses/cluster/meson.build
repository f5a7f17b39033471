plugin_specs += {
  'cluster': {
    'sources': [
      files(
        'common-findings.c',
        'communication.c',
        'comparison.c',
        'groups.c',
        'jobs.c',
      'links.c',
        'matrix.c',
        'numbering.c',
        'operators.c',
        'parser.c',
        'plugin.c',
        'ranks.c',
        'reading.c',
        'report.c',
        'slow-rank.c',
        'step-times.c',
      ),
      gnome.compile_resources('cluster-files', 'cluster.gresource.xml', c_name: 'cluster_files'),
    ],
    'dependencies': [common_dep, report_page_dep],
  },
}
