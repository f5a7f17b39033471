test_specs += {'kineto': {'sources': files('kineto.c')}}
