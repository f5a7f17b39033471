test_specs += {'trace-view': {'sources': files('test-trace-view.c')}}
