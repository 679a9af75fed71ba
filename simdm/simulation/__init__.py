"""One run: its clock, the processes that wait on it, and the folder that keeps its log."""
