doc_dir = get_option('datadir') / 'doc' / 'profpipe'

# The author of a plugin may have nothing but the installation.
install_subdir(
  '.',
  install_dir: doc_dir,
  strip_directory: true,
  exclude_files: 'meson.build',
  exclude_directories: 'tools',
)
install_subdir('../data/demo', install_dir: doc_dir, exclude_files: ['.gitattributes', '.gitignore'])

# The manual page is made from what the program says of itself.
if meson.can_run_host_binaries() and get_option('b_sanitize') == 'none'
  custom_target(
    output: 'profpipe.1',
    command: [find_program('python3'), '-B', files('tools/manual_page.py'), profpipe_program],
    depends: plugins,
    depend_files: 'tools/program.py',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

# It takes several seconds after each change to the library, which a debug build is spared.
docs = get_option('docs').disable_auto_if(get_option('buildtype') == 'debug')
docs = docs.require(has_introspection, error_message: 'it needs introspection')
gi_docgen = find_program('gi-docgen', required: docs)
if gi_docgen.found()
  custom_target(
    input: gir[0],
    output: 'reference',
    command: [
      gi_docgen,
      'generate',
      '--quiet',
      get_option('werror') ? '--fatal-warnings' : [],
      '--no-namespace-dir',
      '--config',
      configure_file(
        input: 'tools/reference.toml.in',
        output: 'reference.toml',
        configuration: {'VERSION': meson.project_version()},
      ),
      '--output-dir=@OUTPUT@',
      '@INPUT@',
    ],
    install: true,
    install_dir: doc_dir,
  )
endif
