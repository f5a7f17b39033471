# Each folder adds `name: {'sources': ..., 'dependencies': ...}` to this dictionary. The modules are
# made here so that they lie in one folder of the build tree, as they do once installed.
plugin_specs = {}

subdir('common')
subdir('sources')
subdir('analyses')
subdir('outputs')
subdir('loaders')

# Stock pipelines lie beside the modules.
stock_pipelines = files(
  '../data/pipelines/ascend.ini',
  '../data/pipelines/pytorch.ini',
  '../data/pipelines/rocm.ini',
  '../data/pipelines/stacks.ini',
)

plugins = []
foreach name, spec : plugin_specs
  plugins += shared_module(
    name,
    spec['sources'],
    name_prefix: '',
    c_args: ['-DG_LOG_DOMAIN="Profpipe-@0@"'.format(name), spec.get('c_args', [])],
    c_pch: gio_pch,
    dependencies: [profpipe_dep, spec.get('dependencies', [])],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
    install_rpath: '$ORIGIN/../..',
  )
endforeach

foreach pipeline : stock_pipelines
  plugins += fs.copyfile(pipeline, install: true, install_dir: plugin_dir)
endforeach

plugin_build_dir = meson.current_build_dir()

bundled = []
foreach plugin : plugins
  bundled += fs.name(plugin.full_path())
endforeach
meson.add_install_script('remove-stale.sh', plugin_dir, bundled)
