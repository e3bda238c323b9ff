subdir('tasks')
