lib_sources += files('folder.c', 'json.c', 'markdown.c', 'publish.c', 'result.c')
