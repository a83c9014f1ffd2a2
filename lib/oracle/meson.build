subdir('crash')
subdir('release')
subdir('kernel')
lib_sources += files('callback.c')
