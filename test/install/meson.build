# These use whittle as it is installed, from folders outside the checkout.
if get_option('default_library') == 'both' and get_option('b_sanitize') == 'none'
  foreach script : ['installed_test.py', 'packaging_test.py']
    test(fs.stem(script), python, args: ['-B', files(script)],
      env: {
        'PYTHONPATH': meson.project_source_root() / 'test/e2e',
        'WHITTLE_BUILD': meson.project_build_root(),
      },
      depends: [cli, helpers, manual, libwhittle.get_static_lib()],
      priority: 1,
      protocol: 'tap',
      suite: 'install',
      timeout: 3600)
  endforeach
endif
