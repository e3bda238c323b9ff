tls_required = 'tls' in get_option('layers') or get_option('tls').enabled()
openssl = dependency('openssl', version: '>=3.0', method: 'pkg-config', include_type: 'system',
  required: tls_required ? true : get_option('tls').require(hosted))

# For a compiler such as musl-gcc or `gcc -m32`, pkg-config finds an OpenSSL that does not suit it.
usable = openssl.found() and cc.has_function('SSL_get1_peer_certificate',
  prefix: '#include <openssl/ssl.h>', dependencies: openssl)
if tls_required and not usable
  error('The OpenSSL that pkg-config found does not link with this compiler')
endif

layer = {
  'description': 'TLS over any stream, on OpenSSL',
  'wanted': usable,
  'dependencies': [openssl],
  'cmake_links': ['OpenSSL::SSL'],
}
