"""The science of network inference as a library: arrays and tables in, values out."""
