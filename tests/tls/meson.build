suite_deps += [layer_deps['tls'], openssl]
suite_hosted_programs += []
