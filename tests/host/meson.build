suite_hosted_programs = ['block_on', 'threads']
subdir('foreign')
