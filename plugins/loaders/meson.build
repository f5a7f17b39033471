# The library opens a loader only when a plugin needs it, so they lie below the plugin folder.
loaders = []

subdir('python')
