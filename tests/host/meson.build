suite_hosted_programs = ['block_on', 'errno', 'threads']
subdir('foreign')
