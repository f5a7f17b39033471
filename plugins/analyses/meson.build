subdir('cluster')
subdir('device')
subdir('operators')
