plugin_specs += {
  'report': {
    'sources': [
      files('flame.c', 'overview.c', 'plugin.c', 'report.c', 'tables.c'),
      gnome.compile_resources('report-files', 'report.gresource.xml', c_name: 'report_files'),
    ],
    'dependencies': [common_dep, report_page_dep],
  },
}
