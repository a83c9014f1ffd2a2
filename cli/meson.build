cli_sources = files('batch.c', 'builtin.c', 'diff.c', 'display.c', 'dropin.c', 'help.c', 'main.c',
  'options.c', 'reduce.c', 'run.c')

install_data('completion/whittle.bash', rename: 'whittle',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion/_whittle', install_dir: get_option('datadir') / 'zsh/site-functions')
