# Your own edge list or adjacency matrix.
_target_: nia.prior.from_file
path: ???
sheet: null  # of a workbook
columns: null  # the headers of an edge's two ends, as [a, b]; null finds them
match_on: null  # a feature annotation to match instead of the feature's name
widen: ${default:}  # true takes features that the file does not name to have no edges
