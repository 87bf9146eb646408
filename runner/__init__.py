"""The command line, configuration, tasks, tracking and reports around the `nia` library."""
