subdir('support')

# The ways to open a reactor that the tests of sockets run on, and the variables that say so.
net_flavours = {}
foreach backend : get_variable('net_backends', [])
  net_flavours += {backend: {'ASYNC_TEST_BACKEND': backend}}
endforeach
if 'io_uring' in net_flavours and 'epoll' in net_flavours
  net_flavours += {'one_thread': {'ASYNC_TEST_BACKEND': 'io_uring', 'ASYNC_TEST_ONE_THREAD': '1'}}
endif

# These take longest, so they start first. Each has one thread, so the TSan check leaves them out.
large_programs = ['million', 'tasks/scale', 'locks/scale', 'join_large']

# Each layer's folder lists its programs by source path, without `.c`: `suite_programs` run on
# every target, and `suite_hosted_programs` need threads, system calls or much memory.
foreach name : layers
  suite_programs = []
  suite_hosted_programs = []
  suite_sources = []
  suite_deps = []
  subdir(name)
  foreach program : suite_programs + (hosted ? suite_hosted_programs : [])
    test(program,
      executable(name + '-' + program.replace('/', '-'), name / program + '.c', suite_sources,
        dependencies: [test_support_dep, libasync_dep, suite_deps]),
      suite: program in large_programs ? [name, 'large'] : name,
      priority: program in large_programs ? 1 : 0,
      timeout: 120,
    )
  endforeach
endforeach

if on_board
  subdir('board')
endif
if build_examples
  subdir('examples')
endif
if not meson.is_cross_build() and not board_on_host
  subdir('misuse')
  subdir('checks')
  subdir('packaging')
endif
