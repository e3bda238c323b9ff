add_languages('cpp', native: false)
if not meson.get_compiler('cpp').has_header('relacy/relacy.hpp')
  error('The model check needs Relacy, which is relacy-dev on Debian')
endif

root = meson.project_source_root()
includes = include_directories('../../libasync-core/include', '../../libasync-time/include',
  '../../libasync-sync/include', '../../libasync-host/include',
  '../../libasync-host/pool/include', '../../libasync-host/pool/src')
checked = static_library('model-checked',
  'channels.c', 'executors.c', 'mutex.c', 'scenario.c', 'waiters.c',
  layer_sources['core'], layer_sources['time'], layer_sources['sync'], layer_sources['pool'],
  files(root / 'libasync-host/src/block_on.c', root / 'libasync-host/src/park.c',
    root / 'libasync-host/src/task_wait.c'),
  include_directories: includes,
  c_args: system_args + ['-fsanitize=thread', '-Wno-unused-value', '-Wno-shadow',
    '-include', meson.current_source_dir() / 'model.h'],
  override_options: ['optimization=1'], # which no other build tries
)
model_check = executable('model-check', 'main.cpp', 'memory.cpp', 'system.cpp',
  include_directories: includes,
  link_whole: checked,
  # Relacy switches fibres with longjmp, and memory.cpp reaches into its atomics.
  cpp_args: ['-U_FORTIFY_SOURCE', '-fno-access-control'],
  override_options: ['cpp_std=c++11'],
)

foreach scenario : [
  'unpark_against_park',
  'wake_against_park',
  'wake_against_sleeping_worker',
  'wake_against_completion',
  'wake_against_completion_on_pool',
  'spawn_against_abort',
  'unlocked_spawn_against_abort',
  'spawn_from_outside_against_abort',
  'refused_spawn_against_abort',
  'spawn_against_abort_on_pool',
  'owner_against_thieves',
  'stealing_from_stuck_worker',
  'mutex_fast_path',
  'mutex_hand_over',
  'mutex_dropped_waiter',
  'mutex_freed_once_unlocked',
  'channel_quick_paths',
  'channel_general_paths',
  'channel_dropped_receiver',
  'channel_wakes_several',
  'oneshot_send_against_receive',
  'notify_all_against_drop',
  'semaphore_release_against_drop',
  'token_cancel_against_close',
  'token_freed_once_cancelled',
]
  test(scenario, model_check, args: scenario, suite: 'model', timeout: 240)
  test(scenario + '-weakened', model_check, args: [scenario, '--weakened'], suite: 'model',
    timeout: 240)
endforeach
