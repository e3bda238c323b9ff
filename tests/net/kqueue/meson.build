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
    'double.c', net_folder / 'src/backends/kqueue.c', net_folder / 'src/reactor.c',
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

# The host's thread tests, on the park that those systems use in place of a futex.
host_folder = meson.project_source_root() / 'libasync-host'
test('threads-posix',
  executable('host-threads-posix', '../../host/threads.c', host_folder / 'src/platform/wait_pthread.c',
    host_folder / 'src/block_on.c', host_folder / 'src/park.c', host_folder / 'src/task_wait.c',
    dependencies: [test_support_dep, libasync_dep]),
  suite: ['host', 'kqueue'], timeout: 120)
