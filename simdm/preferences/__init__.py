"""Learning what a decision maker wants: scales, norms, learners and their questions."""
