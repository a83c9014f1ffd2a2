lib_sources += files('draft.c', 'project.c', 'registry.c', 'split.c', 'sweep.c')
lib_sources += files('cxx/aliases.c', 'cxx/arguments.c', 'cxx/bases.c', 'cxx/callers.c',
  'cxx/classes.c', 'cxx/decorations.c', 'cxx/definitions.c', 'cxx/graph.c', 'cxx/idiom/removal.c',
  'cxx/idiom/substitution.c', 'cxx/idiom/uses.c', 'cxx/members.c', 'cxx/mentions.c',
  'cxx/methods.c', 'cxx/namespaces.c', 'cxx/packs.c', 'cxx/purge.c', 'cxx/ranges.c', 'cxx/reach.c',
  'cxx/results.c', 'cxx/roots.c', 'cxx/slice.c', 'cxx/specializations.c', 'cxx/stubs.c',
  'cxx/templates.c')
lib_sources += files('data/dimensions.c', 'data/flatten.c', 'data/fold.c', 'data/heap.c',
  'data/pointers.c', 'data/records.c', 'data/scalars.c', 'data/typedefs.c', 'data/types.c',
  'data/unify.c', 'data/unknown.c', 'data/unwrap.c')
lib_sources += files('delete/assembly.c', 'delete/casts.c', 'delete/constant.c',
  'delete/declarations.c', 'delete/enumerators.c', 'delete/erase.c', 'delete/fields.c',
  'delete/files.c', 'delete/hoist.c', 'delete/initializers.c', 'delete/qualifiers.c',
  'delete/statements.c', 'delete/subexpression.c', 'delete/unused.c')
lib_sources += files('finish/literals.c', 'finish/merge.c', 'finish/parentheses.c',
  'finish/rename.c', 'finish/strings.c')
lib_sources += files('flow/blocks.c', 'flow/loops.c', 'flow/operators.c',
  'flow/preset.c', 'flow/propagate.c', 'flow/reuse.c', 'flow/shorthand.c')
lib_sources += files('function/builtins.c', 'function/calls.c', 'function/format.c',
  'function/globalize.c', 'function/inline.c', 'function/localize.c', 'function/noinline.c',
  'function/parameterize.c', 'function/parameters.c', 'function/prototypes.c', 'function/returns.c', 'function/sinks.c')
lib_sources += files('idiom/declarations.c', 'idiom/expressions.c', 'idiom/field_values.c',
  'idiom/functions.c', 'idiom/spelling.c')
lib_sources += files('opencl/barriers.c', 'opencl/items.c', 'opencl/lanes.c', 'opencl/spaces.c',
  'opencl/splats.c', 'opencl/swizzles.c', 'opencl/vectors.c')
lib_sources += files('preprocessor/amalgamate.c', 'preprocessor/borrow.c',
  'preprocessor/conditionals.c', 'preprocessor/directives.c', 'preprocessor/expansion.c',
  'preprocessor/headers.c', 'preprocessor/macros.c')
lib_sources += files('text/blanks.c', 'text/makefiles.c', 'text/names.c', 'text/plain.c')
lib_sources += files('text/brackets.c', 'text/comments.c', 'text/layout.c', 'text/lines.c',
  'text/sections.c', 'text/tokens.c', 'text/words.c')
lib_sources += files('values/entry.c', 'values/extract.c', 'values/freeze.c', 'values/instrument.c',
  'values/observed.c', 'values/shortcut.c', 'values/traces.c', 'values/unexecuted.c')
