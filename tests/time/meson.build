suite_programs = ['interval', 'queue_heap', 'sleep', 'static_init', 'timeout', 'timers']
suite_hosted_programs = ['million', 'queue_wheel']
