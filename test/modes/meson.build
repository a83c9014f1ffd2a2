subdir('release')
subdir('kernel')
