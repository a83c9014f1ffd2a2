foreach target : ['builder', 'lexer', 'messages', 'signature', 'sim', 'state']
  executable('fuzz-' + target, 'fuzz.c', target + '.c',
    link_args: '-fsanitize=fuzzer',
    dependencies: internal_dep)
endforeach
