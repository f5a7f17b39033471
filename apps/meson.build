programs = []

subdir('shared')
subdir('cli')
subdir('mpi')
