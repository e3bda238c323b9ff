# These check their own results.
foreach name : ['async-demo', 'bridge']
  if name in example_programs
    test(name, example_programs[name], suite: 'examples', timeout: 120)
  endif
endforeach

# These are driven from another process.
if not meson.is_cross_build()
  foreach script, name : {'echo_server': 'echo-server', 'demo_serve': 'async-demo'}
    if name in example_programs
      test(script, find_program('python3'), args: [files(script + '.py'), example_programs[name]],
        suite: 'examples', timeout: 120)
    endif
  endforeach
endif

subdir('libraries')
