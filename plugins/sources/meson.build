subdir('common')

subdir('ascend')
subdir('kineto')
subdir('rocm')
subdir('stacks')
