install_data(
  'profpipe.bash',
  rename: 'profpipe',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

if have_desktop
  subdir('desktop')
endif
