"""Event-driven simulation of decision makers who change their minds."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simdm import brb, hvi, problems, studies, suggestions
    from simdm.errors import InputError, SimdmError
    from simdm.evaluation.scoring import evaluate
    from simdm.replays import replay, resume
    from simdm.reports import report
    from simdm.simulation.runs import Run, load, run
    from simdm.studies import study

# Not from the installed metadata, which a pull leaves stale: replay tells releases apart by it.
__version__ = "0.2.0"

if not Path(__file__).with_name("agents").is_dir():
    # A clone without symbolic links: agents, analysis and scenarios stand beside this package.
    __path__.append(str(Path(__file__).parents[1]))

__all__ = [
    "InputError",
    "Run",
    "SimdmError",
    "brb",
    "evaluate",
    "hvi",
    "load",
    "problems",
    "replay",
    "report",
    "resume",
    "run",
    "studies",
    "study",
    "suggestions",
]

_HOMES = {
    "InputError": "errors",
    "SimdmError": "errors",
    "Run": "simulation.runs",
    "run": "simulation.runs",
    "load": "simulation.runs",
    "evaluate": "evaluation.scoring",
    "replay": "replays",
    "resume": "replays",
    "report": "reports",
    "study": "studies",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a deployed sorter or `simdm --help` loads only what it needs."""
    if name in _HOMES:
        return getattr(import_module(f"simdm.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"simdm.{name}")
    raise AttributeError(f"module 'simdm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
