# Use the values as they are.
