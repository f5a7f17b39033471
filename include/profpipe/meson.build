headers = files(
  'profpipe-batch.h',
  'profpipe-clock.h',
  'profpipe-context.h',
  'profpipe-description.h',
  'profpipe-devices.h',
  'profpipe-error.h',
  'profpipe-event.h',
  'profpipe-fields.h',
  'profpipe-findings.h',
  'profpipe-formula.h',
  'profpipe-harness.h',
  'profpipe-health.h',
  'profpipe-index.h',
  'profpipe-input.h',
  'profpipe-intervals.h',
  'profpipe-join.h',
  'profpipe-json.h',
  'profpipe-layout.h',
  'profpipe-links.h',
  'profpipe-output.h',
  'profpipe-overlay.h',
  'profpipe-pipeline.h',
  'profpipe-registry.h',
  'profpipe-run.h',
  'profpipe-segment.h',
  'profpipe-stacks.h',
  'profpipe-stage.h',
  'profpipe-steps.h',
  'profpipe-storage.h',
  'profpipe-store.h',
  'profpipe-table.h',
  'profpipe-tally.h',
  'profpipe-text.h',
  'profpipe-timeline.h',
  'profpipe-tlv.h',
  'profpipe-trace.h',
  'profpipe-track.h',
  'profpipe-walk.h',
)

header_dir = 'profpipe-' + api_version / 'profpipe'
install_headers(headers, 'profpipe.h', subdir: header_dir)

version_parts = meson.project_version().split('.')
version_header = configure_file(
  input: 'profpipe-version.h.in',
  output: 'profpipe-version.h',
  configuration: {
    'MAJOR': version_parts[0],
    'MINOR': version_parts[1],
    'MICRO': version_parts[2],
    'VERSION': meson.project_version(),
  },
  install_dir: get_option('includedir') / header_dir,
)

enums = gnome.mkenums_simple(
  'profpipe-enums',
  sources: headers,
  decorator: 'PROFPIPE_API',
  header_prefix: '#include <profpipe/profpipe-version.h>',
  install_header: true,
  install_dir: get_option('includedir') / header_dir,
)
