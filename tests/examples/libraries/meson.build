if not meson.is_cross_build() and 'net' in layers
  foreach script, name : {'https_server': 'https-server', 'curl_fetch': 'curl-fetch'}
    if name not in example_programs
      test(script, find_program('sh'), suite: 'examples',
        args: ['-c', 'echo "@0@ was not built: its library is absent"; exit 77'.format(name)])
      continue
    endif
    foreach backend : net_backends
      test(script + '/' + backend, find_program('python3'),
        args: [files(script + '.py'), example_programs[name], backend],
        env: {'PYTHONPATH': meson.current_source_dir() / '..'}, suite: ['examples', 'libraries'],
        timeout: 120)
    endforeach
  endforeach
endif

if 'https-server' in example_programs
  test('tls_stream',
    executable('tls-stream', 'tls_stream.c', c_args: system_args,
      dependencies: [test_support_dep, tls_dep]),
    suite: 'examples', timeout: 120)
endif
