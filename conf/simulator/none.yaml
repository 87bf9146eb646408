# No simulator: the dataset is a table of measurements.
