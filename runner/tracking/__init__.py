"""MLflow, filled from result folders."""
