test_specs += {'perfetto': {'sources': files('decoder.c', 'engine.c', 'perfetto.c')}}
