programs = []

subdir('shared')
subdir('cli')
subdir('mpi')
subdir('desktop')
