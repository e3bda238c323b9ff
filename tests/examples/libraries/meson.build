if meson.is_cross_build() or 'net' not in layers
  subdir_done()
endif

if 'curl-fetch' in example_programs
  foreach backend : net_backends
    test('curl_fetch/' + backend, find_program('python3'),
      args: [files('curl_fetch.py'), example_programs['curl-fetch'], backend],
      env: {'PYTHONPATH': meson.current_source_dir() / '..'}, suite: ['examples', 'libraries'],
      timeout: 120)
  endforeach
else
  test('curl_fetch', find_program('sh'), suite: 'examples',
    args: ['-c', 'echo "curl-fetch was not built: libcurl is absent"; exit 77'])
endif
