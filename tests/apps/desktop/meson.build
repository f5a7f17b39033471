test_specs += {
  'desktop-model': {
    'sources': files('test-joins.c', 'test-model.c', 'traces.c'),
    'dependencies': desktop_dep,
  },
  'desktop': {
    'sources': files('driver.c', 'test-integration.c', 'test-links.c', 'test-window.c', 'traces.c'),
    'c_args': [
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DTEST_PLUGIN_FOLDER="@0@"'.format(test_plugin_folder),
    ],
    'dependencies': desktop_dep,
    'depends': [desktop_program, desktop_schemas, test_plugin, kit_modules],
  },
}
