mpi_dep = dependency('ompi-c', required: false, include_type: 'system')
if get_option('mpi').disabled() or not mpi_dep.found()
  mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
endif

if mpi_dep.found()
  profpipe_mpi_program = executable(
    'profpipe-mpi',
    files('helper.c', 'leader.c', 'main.c', 'messages.c'),
    dependencies: [cli_analyse_dep, mpi_dep],
    install: true,
    install_rpath: bin_rpath,
  )
  programs += profpipe_mpi_program
endif
