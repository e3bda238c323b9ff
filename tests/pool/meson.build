subdir('offload')
subdir('stealing')
