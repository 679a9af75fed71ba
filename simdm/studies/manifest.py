"""What a study's results depend on, so that those of two different studies never mix."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

import orjson

from simdm.configuration.imports import reference_to
from simdm.log import FORMAT
from simdm.scenarios.study import dotted
from simdm.studies.fingerprints import fingerprint, objects_in
from simdm.studies.plan import Plan

Manifest = dict[str, Any]


def manifest_of(plan: Plan) -> Manifest:
    from simdm.simulation.session import versions

    design = plan.design
    variants, cases = (list(dict.fromkeys(names)) for names in zip(*plan.cells, strict=True))
    draws = design.model_dump(exclude_none=True)["draws"]
    cells = [
        {
            "variant": variant,
            "case": case,
            "point": cell.point,
            "scenario": cell.tables,
            # With draws, `scenario` does not show which settings follow from them.
            "digest": fingerprint(
                [cell.document.tables, draws] if draws else objects_in(cell.document.tables)
            ),
        }
        for (variant, case), cell in plan.cells.items()
    ]
    return as_stored(
        {
            "format": FORMAT,
            "name": plan.name,
            "variants": variants,
            "cases": cases,
            "groups": design.groups(),
            "baseline": design.baseline or variants[0],
            "measures": design.measures,
            "replications": design.replications,
            "seed": design.seed,
            "seed_per_case": design.seed_per_case,
            "draws": draws,
            "files": {
                name: sha256(content).hexdigest() for name, content in plan.files.contents.items()
            },
            "versions": versions(),
            "cells": cells,
        }
    )


def as_stored(content: Any) -> Any:
    """As it comes back from JSON, with a user's object as its "module:Name"."""
    option = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_NON_STR_KEYS
    return orjson.loads(orjson.dumps(content, default=reference_to, option=option))


def conflicts(old: Manifest, new: Manifest) -> Iterator[str]:
    """Why old runs do not belong to the new study. It may add variants, cases and replications."""
    if "runs" in old:
        yield "it was made from run folders"
        return
    for key in ("seed", "seed_per_case", "draws"):
        if old.get(key, False) != new[key]:
            yield f"the {key} changed"
    cells = {(cell["variant"], cell["case"]): cell for cell in new["cells"]}
    for was in old["cells"]:
        name = f"variant {was['variant']!r}"
        name += f" in case {was['case']!r}" if len(old["cases"]) > 1 else ""
        if (now := cells.get((was["variant"], was["case"]))) is None:
            yield f"{name} is gone"
        elif was["scenario"] != now["scenario"]:
            yield f"{name} has another {differing([was['scenario'], now['scenario']])[0]}"
        elif was["digest"] != now["digest"]:
            yield f"an object or setting of {name} changed"
    yield from (f"{name} changed" for name in _altered(old["files"], new["files"]))
    if new["replications"] < old["replications"]:
        yield f"it has {old['replications']} replications, and this one has fewer"


def upgrades(old: Manifest, new: Manifest) -> Iterator[str]:
    """Why no new run may join the old ones."""
    for name in _altered(old.get("versions", {}), new["versions"]):
        yield f"its runs were made with {name} {old['versions'][name]}"


def differing(scenarios: list[dict[str, Any]]) -> list[str]:
    """The dotted keys on which scenarios disagree."""
    flat = [dotted(scenario) for scenario in scenarios]
    keys = dict.fromkeys(key for settings in flat for key in settings)
    return [key for key in keys if any(other.get(key) != flat[0].get(key) for other in flat)]


def _altered(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [name for name in old if old[name] != new.get(name)]
