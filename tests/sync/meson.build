subdir('channels')
subdir('locks')
subdir('stress')
if 'time' in layers
  suite_programs += ['together']
endif
