lib_sources += files('folder.c', 'json.c', 'manifest.c', 'markdown.c', 'publish.c', 'result.c')
