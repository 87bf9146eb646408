# No figures: the report holds the notes, metrics and methods only.
figures: {}
