datadir = get_option('datadir')
launch_paths = {'bindir': get_option('prefix') / get_option('bindir')}

i18n.merge_file(
  input: configure_file(
    input: application_id + '.desktop.in',
    output: '@PLAINNAME@',
    configuration: launch_paths,
  ),
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: desktop_po_dir,
  install: true,
  install_dir: datadir / 'applications',
)
i18n.merge_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml',
  po_dir: desktop_po_dir,
  install: true,
  install_dir: datadir / 'metainfo',
)
configure_file(
  input: application_id + '.service.in',
  output: '@BASENAME@',
  configuration: launch_paths,
  install_dir: datadir / 'dbus-1/services',
)
install_data(
  application_id + '.mime.xml',
  rename: application_id + '.xml',
  install_dir: datadir / 'mime/packages',
)
install_data(application_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data(application_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')
install_data(application_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')

# For running from the build tree.
desktop_schemas = gnome.compile_schemas(
  build_by_default: true,
  depend_files: application_id + '.gschema.xml',
)

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
