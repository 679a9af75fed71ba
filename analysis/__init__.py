"""Metrics, statistics, plots and reports. They read events and nothing else."""
