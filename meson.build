project(
  'profpipe',
  'c',
  version: '1.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11',
    'warning_level=2',
    'buildtype=release',
    'pkgconfig.relocatable=true',
  ],
)

api_version = '1'
fs = import('fs')
gnome = import('gnome')
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  # Callbacks must take the parameters of their type, used or not.
  '-Wno-unused-parameter',
  cc.get_supported_arguments('-Wshadow', '-Wformat-security', '-fno-semantic-interposition'),
  language: 'c',
)

if get_option('fuzzing')
  add_project_arguments(
    '-fsanitize=fuzzer-no-link',
    # A call for each comparison takes a quarter of the time. libFuzzer still sees those of strings.
    '-fno-sanitize-coverage=trace-cmp,stack-depth',
    '-fno-sanitize-recover=all',
    # An empty array is NULL, and Clang would stop at NULL + 0 in each loop over one.
    '-fno-sanitize=pointer-overflow',
    language: 'c',
  )
endif

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74')
gmodule_dep = dependency('gmodule-no-export-2.0')
json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6')
math_dep = cc.find_library('m', required: false)
threads_dep = dependency('threads')
archive_dep = dependency('libarchive', version: '>= 3.3.3', required: get_option('archives'))
isal_dep = dependency('libisal', version: '>= 2.30', required: get_option('isal'))
sqlite_dep = dependency('sqlite3', required: get_option('sqlite'))

# clang-tidy cannot read GCC's precompiled form, and looks for the header itself.
precompiled = meson.current_source_dir() / 'data' / 'precompiled'
add_project_arguments('-I' + precompiled, language: 'c')
gio_pch = precompiled / 'precompiled-gio.h'

# Everything installed finds the rest by relative paths, so that a prefix can be moved.
plugin_subdir = 'profpipe-' + api_version / 'plugins'
plugin_dir = get_option('libdir') / plugin_subdir
bin_rpath = '$ORIGIN'
foreach part : get_option('bindir').split('/')
  bin_rpath = bin_rpath / '..'
endforeach
bin_rpath = bin_rpath / get_option('libdir')

subdir('include/profpipe')
# The layout of the file that the hook `columns` writes for `query`.
columns_format_dep = declare_dependency(include_directories: 'include/private')
subdir('core')
subdir('plugins')
subdir('apps')
subdir('data')
subdir('docs')
if get_option('tests')
  subdir('tests')
endif
