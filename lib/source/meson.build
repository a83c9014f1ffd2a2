lib_sources += files('edit.c', 'fileset.c', 'input.c', 'layout.c', 'program.c')

# Also for the layer that captures an OpenCL application.
include_sources = files('include.c', 'keywords.c', 'lexer.c')
lib_sources += include_sources
