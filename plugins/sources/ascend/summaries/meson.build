ascend_sources += files('files.c', 'groups.c', 'tables.c')
