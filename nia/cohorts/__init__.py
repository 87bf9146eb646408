"""The public cohorts of Benedetti et al. 2020, or their nearest public stand-ins."""
