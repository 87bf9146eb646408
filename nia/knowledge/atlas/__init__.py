"""The networks of public cohorts, and what they say of another table's pairs."""
