core_sources += files()
core_sources += files('output.c', 'reporter.c')
