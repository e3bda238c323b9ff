net_sources += files('sys_windows.c', 'sys_windows_absent.c', 'sys_windows_error.c')
net_dependencies += cc.find_library('ws2_32')
