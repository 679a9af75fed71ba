"""The processes of a run, which wait, pass messages and log."""
