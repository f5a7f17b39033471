test_specs += {'stack-tree': {'sources': files('stacks.c')}}
