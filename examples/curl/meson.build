if 'net' in layers and not meson.is_cross_build()
  libcurl = dependency('libcurl', required: false, method: 'pkg-config', include_type: 'system')
  if libcurl.found()
    example_programs += {
      'curl-fetch': executable('curl-fetch', 'main.c', 'web.c',
        c_args: system_args, dependencies: [layer_deps['net'], libcurl]),
    }
  else
    message('Skipping the libcurl example: it needs libcurl (libcurl4-openssl-dev)')
  endif
endif
