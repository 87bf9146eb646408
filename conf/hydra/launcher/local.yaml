# Worker processes on this machine.
n_jobs: null  # the cores that all jobs share; null for every core
