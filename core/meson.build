core_sources = files('error.c')
subdir('model')
subdir('derive')
subdir('io')
subdir('pipeline')
subdir('batch')

public_include = include_directories('../include')
# The generated enum types include the public headers by their bare names.
core_include = include_directories('.', '../include/profpipe')
core_deps = [
  archive_dep,
  gio_dep,
  gmodule_dep,
  isal_dep,
  json_glib_dep,
  math_dep,
  threads_dep,
  dependency('dl'),
]

core_static = static_library(
  'profpipe-core',
  core_sources,
  enums,
  c_args: [
    '-DG_LOG_DOMAIN="Profpipe"',
    '-DPLUGIN_SUBDIR="@0@"'.format(plugin_subdir),
    archive_dep.found() ? ['-DHAVE_ARCHIVES'] : [],
    isal_dep.found() ? ['-DHAVE_ISAL'] : [],
  ],
  c_pch: gio_pch,
  include_directories: [public_include, core_include],
  dependencies: core_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libprofpipe = shared_library(
  'profpipe-' + api_version,
  link_whole: core_static,
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  dependencies: core_deps,
  version: '0.0.0',
  install: true,
)

# For tests of private functions. A program that uses it cannot load plugins.
core_private_dep = declare_dependency(
  link_with: core_static,
  sources: enums[1],
  include_directories: [public_include, core_include],
  dependencies: core_deps,
)

profpipe_dep = declare_dependency(
  link_with: libprofpipe,
  sources: enums[1],
  include_directories: public_include,
  dependencies: [gio_dep, json_glib_dep, math_dep],
)

import('pkgconfig').generate(
  libprofpipe,
  name: 'profpipe',
  filebase: 'profpipe-' + api_version,
  description: 'Parsers, post-hooks and pipelines for accelerator profiles',
  subdirs: 'profpipe-' + api_version,
  requires: ['gio-2.0 >= 2.74', 'json-glib-1.0 >= 1.6'],
  variables: {'plugindir': '${libdir}' / plugin_subdir},
)

# An interpreter cannot load a sanitized library, so a typelib of one would serve nobody.
introspection = get_option('introspection').disable_auto_if(
  get_option('b_sanitize') != 'none' or meson.is_cross_build(),
)
has_introspection = (
  find_program('g-ir-scanner', required: introspection).found()
  and dependency('gobject-introspection-1.0', required: introspection).found()
)
if has_introspection
  gir = gnome.generate_gir(
    libprofpipe,
    sources: [headers, version_header, enums[1]],
    namespace: 'Profpipe',
    nsversion: api_version,
    header: 'profpipe/profpipe.h',
    export_packages: 'profpipe-' + api_version,
    includes: ['Gio-2.0', 'Json-1.0'],
    include_directories: public_include,
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
