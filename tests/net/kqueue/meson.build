# On Linux, the code for macOS and the BSDs is tested in programs that are never installed.
kqueue_double_dep = dependency('', required: false)
if host_machine.system() != 'linux' or get_option('kqueue').disabled()
  subdir_done()
endif

# The net library's own objects, but for the table of back ends, which gains kqueue over a double.
net_folder = meson.project_source_root() / 'libasync-net'
unchanged_sources = []
foreach source : layer_sources['net']
  if fs.name(source) != 'reactor.c'
    unchanged_sources += source
  endif
endforeach
kqueue_double_dep = declare_dependency(
  link_whole: static_library('net-kqueue-double',
    'double.c', 'system.c', net_folder / 'src/backends/kqueue.c', net_folder / 'src/reactor.c',
    objects: layer_libraries['net'].extract_objects(unchanged_sources),
    c_args: system_args + net_args + ['-DASYNC__WITH_KQUEUE'],
    include_directories: 'include',
    dependencies: [layer_deps['net'].partial_dependency(includes: true), net_dependencies]),
  include_directories: 'include',
  dependencies: net_dependencies,
)

test('kqueue-quirks',
  executable('net-kqueue-quirks', 'quirks.c', dependencies: [kqueue_double_dep, net_fixture_dep]),
  env: {'ASYNC_TEST_BACKEND': 'kqueue'}, suite: ['net', 'kqueue'], timeout: 120)

# The same again with the files that call the system compiled over system.c, as each family sees them.
system_sources = []
portable_sources = []
foreach source : layer_sources['net']
  file_name = fs.name(source)
  if file_name in ['reactor.c', 'poll.c'] or file_name.startswith('posix') or file_name.startswith('native_')
    system_sources += source
  else
    portable_sources += source
  endif
endforeach
foreach family, family_backends : {'bsd': ['kqueue'], 'macos': ['kqueue', 'poll']}
  over_double = static_library('net-as-' + family,
    'double.c', 'system.c', net_folder / 'src/backends/kqueue.c', system_sources,
    objects: layer_libraries['net'].extract_objects(portable_sources),
    c_args: system_args + net_args + ['-DASYNC__WITH_KQUEUE', '-DDOUBLE_AS_' + family.to_upper(),
      '-include', meson.current_source_dir() / 'interpose.h'],
    include_directories: 'include',
    dependencies: [layer_deps['net'].partial_dependency(includes: true), net_dependencies])
  built = executable('net-kqueue-' + family, family + '.c', link_whole: over_double,
    include_directories: 'include', dependencies: [net_dependencies, net_fixture_dep])
  hangup = executable('net-kqueue-hangup-' + family, '../backends/hangup.c', 'family.c',
    c_args: '-DDOUBLE_AS_' + family.to_upper(), link_whole: over_double,
    include_directories: 'include', dependencies: [net_dependencies, net_fixture_dep])
  foreach backend : family_backends
    if backend == 'kqueue' or backend in net_backends
      test(family + '-' + backend, built, env: {'ASYNC_TEST_BACKEND': backend},
        suite: ['net', 'kqueue'], timeout: 120)
      test('hangup-' + family + '-' + backend, hangup, env: {'ASYNC_TEST_BACKEND': backend},
        suite: ['net', 'kqueue'], timeout: 120)
    endif
  endforeach
endforeach

# The host's thread tests, on the park that those systems use in place of a futex.
host_folder = meson.project_source_root() / 'libasync-host'
test('threads-posix',
  executable('host-threads-posix', '../../host/threads.c', host_folder / 'src/platform/wait_pthread.c',
    host_folder / 'src/block_on.c', host_folder / 'src/park.c', host_folder / 'src/task_wait.c',
    dependencies: [test_support_dep, libasync_dep]),
  suite: ['host', 'kqueue'], timeout: 120)
