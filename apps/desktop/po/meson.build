desktop_po_dir = meson.current_source_dir()
i18n.gettext(gettext_package, preset: 'glib')
