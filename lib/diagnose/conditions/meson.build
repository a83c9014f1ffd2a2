lib_sources += files('conditions.c', 'expressions.c', 'functions.c', 'traits.c', 'types.c')
