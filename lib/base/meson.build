lib_sources += files('arena.c', 'bisect.c', 'cgroup.c', 'dictionary.c', 'error.c', 'fs.c',
  'hash.c', 'helper.c', 'message.c', 'pattern.c', 'pool.c', 'shared.c', 'shell.c', 'text.c')

hash_source = files('hash.c')

# What a module that is loaded into the user's programs can take along.
base_for_guests = files('arena.c', 'error.c', 'fs.c', 'message.c', 'shell.c', 'text.c')

# `lib_sources += embed.process('page.css')` defines `const char whittle_embedded_page_css[]`.
embed = generator(find_program('embed.sh'), arguments: '@INPUT@', output: '@PLAINNAME@.c',
  capture: true)

locations = configuration_data()
locations.set_quoted('WHITTLE_HELPERS_RELATIVE', helper_folder)
locations.set_quoted('WHITTLE_HELPERS_INSTALLED', get_option('prefix') / helper_folder)
configure_file(output: 'locations.h', configuration: locations)
