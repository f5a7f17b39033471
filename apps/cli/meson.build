profpipe_program = executable(
  'profpipe',
  files(
    'analyse.c',
    'closing-screen.c',
    'dry-run.c',
    'inspect.c',
    'main.c',
    'options-string.c',
    'progress.c',
  ),
  dependencies: app_shared_dep,
  install: true,
  install_rpath: bin_rpath,
)
programs += profpipe_program
