# Worker processes on this machine.
_target_: hydra_plugins.nia_launchers.LocalLauncher
n_jobs: null  # the cores that all jobs share; null for every core
