test_specs += {'report': {'sources': files('report.c')}}
