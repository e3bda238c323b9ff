suite_hosted_programs += [
  'offload/blocking',
  'offload/blocking_close',
  'offload/job',
  'offload/parallel_pool',
  'offload/stress',
]
