test_specs += {'kernel-stats': {'sources': files('kernel-stats.c')}}
