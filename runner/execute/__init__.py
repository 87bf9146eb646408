"""Carrying out runs and sweeps."""
