python = find_program('/usr/bin/python3', 'python3')

# Meson has no globs. It lists this folder again whenever it configures.
listing = run_command(python, '-c',
  'import glob, sys; print(*sorted(glob.glob("*_test.py", root_dir=sys.argv[1])))',
  meson.current_source_dir(), check: true)

# What a build with a sanitizer runs: of each script the classes or tests given, or all for []. They
# reach much of our own code for the time that they spend in compilers or in waiting.
sanitized = {
  'application_test': ['OnSimulator.test_every_kind_of_argument'],
  'batch_test': ['OddInput', 'Resuming', 'Shards.test_in_folders_of_their_own',
                 'Grouping.test_a_script_groups_by_result_and_lists_the_most_different_first'],
  'crash_test': ['Flags', 'Folder', 'RealCompilers.test_pcc',
                 'RealCompilers.test_clang_and_its_own_reproducer'],
  'engine_test': ['Flags', 'Names', 'Validity', 'OddInput.test_what_is_never_closed'],
  'kernel_test': ['OnSimulator.test_reduces_the_kernel_and_its_launch',
                  'OnSimulator.test_refusals'],
  'odd_input_test': [],
  'output_test': [],
  'reduce_test': [],
  'release_test': ['Output.test_both_builds_fail', 'Verdicts.test_miscompile',
                   'Reduction.test_source_and_commands_shrink_and_keep_the_cause'],
  'upgrade_test': ['Upgrade.test_crash', 'Upgrade.test_release', 'Upgrade.test_batch'],
}
more_suites = { 'reduce_test': ['smoke'], 'output_test': ['threads'], 'upgrade_test': ['threads'] }

# These start first, so that none is left to run alone at the end.
longest = ['release_test', 'places_test', 'kernel_test', 'project_test', 'sandbox_test',
           'batch_slurm_test', 'compilers_test', 'filing_test', 'batch_test', 'ceilings_test']

foreach script : listing.stdout().split()
  name = fs.stem(script)

  # The suite `core` has the part above, and `NAME_rest` is what remains of such a script.
  parts = []
  if name in sanitized
    parts += [[name, sanitized[name], ['core'] + more_suites.get(name, [])]]
  endif
  if get_option('b_sanitize') == 'none' and name not in sanitized
    parts += [[name, [], []]]
  elif get_option('b_sanitize') == 'none' and sanitized[name].length() > 0
    parts += [[name + '_rest', ['--but', sanitized[name]], []]]
  endif

  foreach part : parts
    test(part[0], python, args: ['-B', files(script), part[1]],
      env: { 'WHITTLE': cli.full_path(), 'DENY': deny.full_path() },
      depends: [cli, helpers, deny],
      protocol: 'tap',
      priority: name in longest ? 1 : 0,
      suite: ['e2e'] + part[2],
      timeout: 1800)
  endforeach
endforeach
