test_specs += {'stacks': {'sources': files('stacks.c')}}
