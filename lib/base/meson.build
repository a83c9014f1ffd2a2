lib_sources += files('arena.c', 'error.c', 'fs.c', 'helper.c', 'message.c', 'pattern.c',
  'shell.c', 'text.c')

locations = configuration_data()
locations.set_quoted('WHITTLE_HELPERS_RELATIVE', helper_folder)
locations.set_quoted('WHITTLE_HELPERS_INSTALLED', get_option('prefix') / helper_folder)
configure_file(output: 'locations.h', configuration: locations)
