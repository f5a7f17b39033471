plugin_specs += {
  'report': {
    'sources': [
      files(
        'flame.c',
        'overview/costs.c',
        'overview/devices.c',
        'overview/examples.c',
        'overview/items.c',
        'overview/layout.c',
        'overview/links.c',
        'overview/names.c',
        'overview/overview.c',
        'overview/rows.c',
        'plugin.c',
        'report.c',
        'tables.c',
      ),
      gnome.compile_resources('report-files', 'report.gresource.xml', c_name: 'report_files'),
    ],
    'dependencies': [common_dep, report_page_dep],
  },
}
