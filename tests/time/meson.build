suite_programs = ['interval', 'queue_heap', 'sleep', 'timeout', 'timers']
suite_hosted_programs = ['million', 'queue_wheel']
