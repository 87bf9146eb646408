# No reference: metrics that need one are left out.
