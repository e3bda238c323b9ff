# The board example as a project of its own. tools/checks/firmware.sh adds the manual's lines.
project('firmware', 'c', default_options: ['c_std=c11', 'buildtype=minsize'])

sources = run_command('sh', '-c', 'ls app/*.c', check: true).stdout().split()
