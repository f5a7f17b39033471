programs = []

subdir('shared')
subdir('cli')
