subdir('cluster')
subdir('device')
