desktop_option = get_option('desktop')
gtk_dep = dependency('gtk4', version: '>= 4.8', required: desktop_option)
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: desktop_option)
msgfmt = find_program('msgfmt', required: desktop_option)
have_desktop = gtk_dep.found() and adwaita_dep.found() and msgfmt.found()
if not have_desktop
  subdir_done()
endif

i18n = import('i18n')
application_id = 'io.profpipe.Desktop'
gettext_package = 'profpipe-desktop'

prefix_from_binary = '.'
foreach part : get_option('bindir').split('/')
  prefix_from_binary = prefix_from_binary / '..'
endforeach

desktop_base_dep = declare_dependency(
  compile_args: [
    '-DAPPLICATION_ID="@0@"'.format(application_id),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  include_directories: '.',
  dependencies: [profpipe_dep, app_members_dep, gtk_dep, adwaita_dep, math_dep],
)

# All but main(), so that the tests can drive it. Nothing refers to the resources by name.
desktop_dep = declare_dependency(
  link_whole: static_library(
    'desktop',
    files(
      'application.c',
      'charts/chart.c',
      'charts/rank-charts.c',
      'charts/roofline.c',
      'frame-meter.c',
      'model/about.c',
      'model/cache.c',
      'model/catalogue.c',
      'model/format.c',
      'model/job.c',
      'model/modules.c',
      'model/place.c',
      'model/ranks.c',
      'model/request.c',
      'model/results.c',
      'model/slices.c',
      'model/table-files.c',
      'model/table.c',
      'navigator.c',
      'pages/bar.c',
      'pages/facts.c',
      'pages/health-page.c',
      'pages/overview-page.c',
      'pages/progress-page.c',
      'pages/results-view.c',
      'pages/rows.c',
      'pages/table-view.c',
      'pages/tables-page.c',
      'pages/timeline-page.c',
      'palette.c',
      'recent.c',
      'session.c',
      'timeline/arrows.c',
      'timeline/input.c',
      'timeline/painter.c',
      'timeline/raster.c',
      'timeline/scene.c',
      'timeline/timeline-view.c',
      'window.c',
    ),
    gnome.compile_resources('resources', 'resources.xml', source_dir: ['.', '../../data/desktop']),
    c_args: '-DG_LOG_DOMAIN="Profpipe-desktop"',
    c_pch: precompiled / 'precompiled-adwaita.h',
    dependencies: desktop_base_dep,
  ),
  dependencies: desktop_base_dep,
)

desktop_program = executable(
  'profpipe-desktop',
  files('installation.c', 'main.c'),
  c_args: [
    '-DGETTEXT_PACKAGE="@0@"'.format(gettext_package),
    '-DINSTALLED_BINARY="@0@"'.format(get_option('prefix') / get_option('bindir') / 'profpipe-desktop'),
    '-DDATA_FROM_BINARY="@0@"'.format(prefix_from_binary / get_option('datadir')),
    '-DLOCALE_FROM_BINARY="@0@"'.format(prefix_from_binary / get_option('localedir')),
  ],
  dependencies: desktop_dep,
  install: true,
  install_rpath: bin_rpath,
)

subdir('po')
