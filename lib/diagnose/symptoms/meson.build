lib_sources += files('compare.c', 'defect_kinds.c', 'defects.c')
