if 'net' in layers and not meson.is_cross_build() and host_machine.system() != 'windows'
  openssl = dependency('openssl', version: '>=3.0', required: false, method: 'pkg-config',
    include_type: 'system')
  if openssl.found()
    tls_needs = [layer_deps['net'], openssl, dependency('threads')]
    tls_dep = declare_dependency(
      link_with: static_library('tls', 'tls.c', c_args: system_args, dependencies: tls_needs),
      include_directories: '.',
      dependencies: tls_needs,
    )
    example_programs += {
      'https-server': executable('https-server', 'server.c',
        c_args: system_args, dependencies: [tls_dep, server_options_dep]),
    }
  else
    message('Skipping the TLS example: it needs OpenSSL 3 (libssl-dev)')
  endif
endif
