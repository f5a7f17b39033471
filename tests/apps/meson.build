subdir('plugin')

test_specs += {
  'cli': {
    'sources': files(
      'cli.c',
      'test-arguments.c',
      'test-ascend.c',
      'test-captures.c',
      'test-supervisor.c',
    ),
    'c_args': '-DTEST_PLUGIN_FOLDER="@0@"'.format(test_plugin_folder),
    'depends': test_plugin,
  },
}

subdir('columns')
subdir('commands')
subdir('inputs')

if have_desktop
  subdir('desktop')
endif
