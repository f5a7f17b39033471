programs = []

subdir('shared')
subdir('supervisor')
subdir('cli')
subdir('mpi')
subdir('desktop')
