python = find_program('/usr/bin/python3', 'python3')

# Meson has no globs. It lists this folder again whenever it configures.
listing = run_command(python, '-c',
  'import glob, sys; print(*sorted(glob.glob("*_test.py", root_dir=sys.argv[1])))',
  meson.current_source_dir(), check: true)

foreach script : listing.stdout().split()
  test(fs.stem(script), python, args: ['-B', files(script)],
    env: { 'WHITTLE': cli.full_path(), 'DENY': deny.full_path() },
    depends: [cli, helpers, deny],
    protocol: 'tap',
    suite: script == 'reduce_test.py' ? ['e2e', 'smoke'] : 'e2e',
    timeout: 1800)
endforeach
