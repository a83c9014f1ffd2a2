replaced = { 'reply': ['-Wl,--wrap=whittle_helper_find', '-Wl,--wrap=whittle_helper_start'] }

foreach target : ['builder', 'ledger', 'lexer', 'messages', 'reply', 'signature', 'sim', 'state']
  executable('fuzz-' + target, 'fuzz.c', target + '.c',
    link_args: ['-fsanitize=fuzzer', replaced.get(target, [])],
    dependencies: internal_dep)
endforeach
