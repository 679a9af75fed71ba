"""A decision maker with a way of answering of their own."""

from dataclasses import dataclass


@dataclass
class Impatient:
    """Reads the options in turn, and takes the first that beats all seen in earlier questions.

    After `patience` questions they no longer read beyond the first two.
    """

    patience: int = 6

    def answer(self, question, mind):
        if question.feedback != "choice" or not mind.seen:
            return mind.usual(question)
        costs = mind.costs(mind.perceive(question))
        if len(mind.seen) >= self.patience:
            costs = costs[:2]
        best_so_far = min(mind.costs(options).min() for options in mind.seen)
        better = [row for row, cost in enumerate(costs) if cost < best_so_far]
        return better[0] if better else int(costs.argmin())
