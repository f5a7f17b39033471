report_page_dep = declare_dependency(
  link_with: static_library(
    'report-page',
    files('report-page.c'),
    gnome.compile_resources('page-files', 'page.gresource.xml', c_name: 'page_files'),
    dependencies: profpipe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: '.',
)
