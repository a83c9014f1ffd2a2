subdir('crash')
subdir('release')
subdir('kernel')
