"""The SimPy clock and its processes, which wait, pass messages and log."""
