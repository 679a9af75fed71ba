import os
import time
from pathlib import Path


class Swap:
    """Reverses the weights once. While the file `GATE` exists, the fifth run of a worker waits."""

    runs = 0

    def advance(self, moment):
        if moment.interaction != 2:
            return moment.weights
        Swap.runs += 1
        if Swap.runs == 5 and (gate := Path(os.environ.get("GATE", "no gate"))).exists():
            gate.with_name(f"{os.getpid()}.waiting").touch()
            while gate.exists():
                time.sleep(0.02)
        return moment.weights[::-1]
