lib_sources += files('expressions.c', 'functions.c', 'traits.c', 'types.c')
