# No prior.
