test_specs += {'kineto': {'sources': files('evidence.c', 'kineto.c')}}
