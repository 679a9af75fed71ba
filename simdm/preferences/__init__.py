"""Learning what a decision maker wants: feedback, norms, learners and their questions."""
