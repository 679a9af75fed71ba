"""How a contract test reports a breach."""

from typing import Any


def require(law: str, holds: Any) -> None:
    if not holds:
        raise AssertionError(f"broken law: {law}")
