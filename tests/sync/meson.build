subdir('channels')
subdir('locks')
subdir('stress')
