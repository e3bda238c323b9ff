suite_hosted_programs += ['foreign/dispatch', 'foreign/helper', 'foreign/stress']

if build_examples and not meson.is_cross_build()
  foreach loop : ['libuv', 'glib']
    example = 'foreign-' + loop
    skipped = ''
    if example not in example_programs
      skipped = 'the development files of @0@ are not installed'.format(loop)
    elif loop == 'glib' and get_option('b_sanitize') == 'thread'
      skipped = 'GLib locks with futexes of its own, which ThreadSanitizer cannot see'
    endif
    if skipped == ''
      test(example, example_programs[example], suite: 'host', timeout: 120)
    else
      message('The test @0@ is skipped: @1@'.format(example, skipped))
      test(example, find_program('sh'), args: ['-c', 'echo "$0"; exit 77', skipped], suite: 'host')
    endif
  endforeach
endif
