suite_hosted_programs += ['foreign/dispatch', 'foreign/helper', 'foreign/stress']

if build_examples and not meson.is_cross_build()
  foreach loop : ['libuv', 'glib']
    example = 'foreign-' + loop
    if example in example_programs
      test(example, example_programs[example], suite: 'host', timeout: 120)
    else
      reason = 'the development files of @0@ are not installed'.format(loop)
      message('The test @0@ is skipped: @1@'.format(example, reason))
      test(example, find_program('sh'), args: ['-c', 'echo "$0"; exit 77', reason], suite: 'host')
    endif
  endforeach
endif
