"""The questions a run can answer, one module each."""
