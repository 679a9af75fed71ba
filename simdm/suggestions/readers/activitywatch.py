"""ActivityWatch's export of buckets. Window titles are private, and are never kept."""

import re
from typing import Any

from simdm.errors import InputError
from simdm.suggestions.readers.usage import UsageLog, arrange
from simdm.tables.cells import cell_of
from simdm.tables.source import Source
from simdm.tables.times import read_times

_START = re.compile(rb'\s*\{[^{]{0,1000}"buckets"\s*:\s*\{')


def is_activitywatch(source: Source) -> bool:
    return bool(_START.match(source.data))


def read_activitywatch(source: Source) -> UsageLog:
    """The apps in front. Each computer is a user, if there are several."""
    taps, notes = [], ["Read ActivityWatch's export, with the app in front as the item."]
    for name, bucket in _field(source.json(source.text()), "buckets", dict).items():
        if _field(bucket, "type", str) != "currentwindow":
            notes.append(f"Skipped the bucket {name!r}: it does not record windows.")
            continue
        host, unknown = _field(bucket, "hostname", str) or name, 0
        for number, event in enumerate(_field(bucket, "events", list), 1):
            app = cell_of(_field(_field(event, "data", dict), "app", str))
            if app in ("", "unknown"):
                unknown += 1
            else:
                taps.append((host, _field(event, "timestamp", str), app, name, number))
        if unknown:
            notes.append(f"Skipped {unknown:,} in the bucket {name!r} whose app is unknown.")
    if not taps:
        raise source.error("no bucket of the type 'currentwindow' has events. Export all buckets.")
    hosts, stamps, apps, buckets, numbers = zip(*taps, strict=True)

    def blame(row: int, message: str) -> InputError:
        return source.error(f"bucket {buckets[row]!r}, event {numbers[row]}: the time {message}")

    users = hosts if len(set(hosts)) > 1 else None
    return arrange(users, read_times(stamps, blame, source.dialect), apps, notes, newest_first=True)


def _field(record: object, name: str, kind: type) -> Any:
    """A field of a JSON object, or an empty value where it is absent or of another kind."""
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, kind) else kind()
