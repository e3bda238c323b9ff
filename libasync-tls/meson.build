openssl = dependency('openssl', version: '>=3.0', method: 'pkg-config', include_type: 'system',
  required: 'tls' in get_option('layers') ? true : get_option('tls').require(hosted))

layer = {
  'description': 'TLS over any stream, on OpenSSL',
  'wanted': openssl.found(),
  'dependencies': [openssl],
}
