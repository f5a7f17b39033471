test_specs += {'kineto': {'sources': files('kineto/kineto.c')}}
test_specs += {'stacks': {'sources': files('stacks/stacks.c')}}
test_specs += {'kernel-stats': {'sources': files('kernel-stats/kernel-stats.c')}}
