"""Running a scenario, and opening a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.log import Event, Listener, check_format
from simdm.scenarios.reading import Given, read
from simdm.simulation import run_folder

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from simdm.scenarios.scenario import Scenario
    from simdm.simulation.session import Agents

Folder = str | PathLike[str]


@dataclass(frozen=True)
class Events:
    """A run's events as dicts, to loop over any number of times."""

    source: Callable[[], Iterator[Event]]

    def __iter__(self) -> Iterator[Event]:
        return self.source()

    def named(self, *names: str) -> list[Event]:
        """Those whose `event` is one of these."""
        return [event for event in self if event["event"] in names]


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any] = field(repr=False)
    events: Events = field(repr=False)
    scenario: dict[str, Any] = field(repr=False)
    """With every default filled in."""
    seed: int
    folder: Path | None = None
    finished: bool = True
    notes: Sequence[str] = ()
    """What a reader should know, such as that the log was cut short."""

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, as Plotly's objects."""
        from simdm.analysis.report.export import plotly_figures
        from simdm.analysis.report.run import run_report

        with understood(self.folder or "the run"):
            return plotly_figures(run_report(self.events))

    def _repr_html_(self) -> str:
        from simdm.analysis.report.page import framed
        from simdm.analysis.report.run import run_report

        with understood(self.folder or "the run"):
            return framed(run_report(self.events))


def run(
    scenario: Given,
    seed: int = 0,
    out: Folder | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    listeners: Sequence[Listener] = (),
) -> Run:
    """Run a built-in scenario, a TOML file or a dict. Files are written only with `out`.

    `overrides` maps dotted keys to values, as `--set` does. Listeners see each event as it happens.
    """
    return perform(read(scenario).overridden(overrides).scenario(), seed, out, None, listeners)


def perform(
    scenario: "Scenario",
    seed: int,
    out: Folder | None = None,
    agents: "Agents | None" = None,
    listeners: Sequence[Listener] = (),
) -> Run:
    """Run a checked scenario with any agents."""
    from simdm.simulation.session import check_seed, needs_durable_log, simulate

    seed = check_seed(seed)
    if out is None:
        lines = run_folder.EventList()
        summary = simulate(scenario, seed, lines.append, agents, listeners)
        return Run(summary, Events(lines.events), scenario.tables, seed)
    folder = Path(out)
    run_folder.claim(folder, private=_is_personal(scenario, agents))
    with (
        run_folder.cleared_after_false_start(folder),
        run_folder.writing(folder, "xb", needs_durable_log(scenario, agents)) as sink,
    ):
        run_folder.write_scenario(folder, scenario.tables)
        summary = simulate(scenario, seed, sink, agents, listeners)
    run_folder.write_summary(folder, summary)
    log = run_folder.EventFile(folder.absolute() / run_folder.EVENTS)
    return Run(summary, Events(log.events), scenario.tables, seed, folder)


def _is_personal(scenario: "Scenario", agents: "Agents | None") -> bool:
    """Whether the log will hold a real person's answers or taps, or habits fitted to them."""
    fitted = scenario.usage and scenario.usage.mobile_users.personal
    return bool(fitted or (agents and set(agents.roles.values()) - {"artificial"}))


def load(folder: Folder) -> Run:
    """Open a run folder, or its `events.jsonl`. No code that the log names is run."""
    path = Path(folder)
    log = run_folder.EventFile((path / run_folder.EVENTS if path.is_dir() else path).absolute())
    events = log.events()
    started = last = next(events, None)
    if started is None or started["event"] != "started":
        raise InputError(f"{log.path}: not a run's log, which begins with a `started` event.")
    for last in events:  # noqa: B007
        pass
    with understood(log.path):
        with explained(str(log.path)):
            check_format(started["format"])
        about = dict(started["scenario"]), int(started["seed"]), log.path.parent
        if last and last["event"] == "finished":
            return Run(dict(last["summary"]), Events(log.events), *about)
        from simdm.analysis.summary import summarise

        summary = summarise(log.events())
    cut = f"line {log.cut_line} is cut short, so " if log.cut_line else ""
    note = f"The run was interrupted: {cut}its log ends with seq {last and last['seq']}."
    return Run(summary | {"interrupted": note}, Events(log.events), *about, False, [note])


@contextmanager
def understood(path: Path | str | None, record: str = "log") -> Iterator[None]:
    """Report a stored record that lacks what it should have as damaged."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        part = "an event" if record == "log" else "it"
        cause = f"{part} lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: the {record} is damaged: {cause}.") from error
