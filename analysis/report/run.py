"""The report of a run, from its events."""

from collections.abc import Iterable, Iterator

from simdm.analysis.report.content import Report, Section
from simdm.analysis.report.digest import Digest
from simdm.analysis.report.search import search_section
from simdm.analysis.report.usage import usage_section
from simdm.analysis.sentences import how_to_continue
from simdm.log import Event

_PARTS = (
    ("problem", "name", "problem"),
    ("search", "method", "search"),
    ("learner", "kind", "learner"),
    ("sorter", "kind", "sorter"),
)


def run_report(events: Iterable[Event]) -> Report:
    digest = Digest(events)
    if not digest.latest["started"]:
        raise ValueError("it has no `started` event, with which a run's log begins")
    sections = [search_section(digest)] if digest.latest["problem"] else []
    if "taps" in digest.summary:
        sections.append(usage_section(digest.summary, digest.graphs))
    notes = list(digest.latest["problem"].get("notes") or ())
    if digest.thinned:
        notes.append("The run is long, so figures show evenly spaced moments. Counts are exact.")
    if not digest.latest["finished"]:
        ending = f"its log ends with seq {digest.last['seq']}. {how_to_continue(digest.summary)}"
        notes.insert(0, f"The run was interrupted: {ending}")
    return Report(" · ".join(_about(digest)), sections or [Section("Nothing happened yet")], notes)


def _about(digest: Digest) -> Iterator[str]:
    yield "Run"
    for table, key, noun in _PARTS:
        if name := digest.scenario.get(table, {}).get(key):
            yield f"{noun} {name}"
    for who, role in digest.latest["started"]["agents"].items():
        if role != "artificial":
            yield f"{role} {who.replace('_', ' ')}"
    yield f"seed {digest.latest['started']['seed']}"
