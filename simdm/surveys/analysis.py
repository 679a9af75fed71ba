"""Replaying choices that were recorded elsewhere, such as a survey's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from simdm.analysis.forecasts import marks
from simdm.arrays import Matrix
from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError, Settings, explained, refuse_unknown, within
from simdm.errors import InputError, near_miss
from simdm.preferences.learner import LEARNERS, Learner
from simdm.preferences.surveys import Layout, Survey, read_survey
from simdm.preferences.tracker import Tracker
from simdm.scenarios.reading import Document
from simdm.scenarios.scenario import SEARCH_TABLES
from simdm.simulation import run_folder
from simdm.streams import stream
from simdm.surveys.files import write_answers
from simdm.surveys.individuals import portray
from simdm.surveys.prediction import Person, people_of, predict, score
from simdm.surveys.stand_in import WhatIf

FORMAT = 1
MOST_OPTIONS, MOST_OBJECTIVES = 100, 60
# The other learners take milliseconds an answer. Unless one is asked for, they get about this many.
SAMPLED_ANSWERS = 4_000


@dataclass(frozen=True)
class AnswersReplay:
    summary: dict[str, Any] = field(repr=False)
    folder: Path | None = None


class Request(Settings):
    """The settings that do not belong to a "what if"."""

    survey: Layout = Layout()
    person: str | int | None = None
    learner: dict[str, Any] | str | None = None


class _Picked(Settings):
    learner: Annotated[Choice[Learner], LEARNERS]


def replay_answers(
    path: str | PathLike[str],
    *,
    overrides: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
) -> AnswersReplay:
    """Score the learners on a table of choices, and follow each person's weights through it.

    `overrides` takes dotted keys: `survey.*` names columns, `person` picks one person, and
    `learner.*` one learner. Any other key of a search scenario asks "what if" of a stand-in.
    """
    source, overrides = str(path), overrides or {}
    tables = Document({}, source).overridden(overrides).tables
    with explained(source):
        refuse_unknown(tables, (*Request.model_fields, *SEARCH_TABLES))
        request = Request.model_validate(
            {k: tables[k] for k in Request.model_fields if k in tables}
        )
    survey = read_survey(source, **dict(request.survey))
    simulated = not tables.keys() <= Request.model_fields.keys()
    with explained(source):
        _check_size(survey)
        names = _names(survey, request.person, simulated)
        learners = _learners(request.learner, len(survey.attributes))
    scenario = {k: v for k, v in overrides.items() if k.split(".")[0] in SEARCH_TABLES}
    what_if = WhatIf.checked(source, scenario, len(survey.attributes)) if simulated else None
    if folder := None if out is None else Path(out):
        run_folder.claim(folder)

    people = [person for person in people_of(survey) if person.name in names]
    settings = learners["tracker"].settings if "tracker" in learners else {}
    summary = {
        "format": FORMAT,
        "source": Path(source).name,
        "seed": seed,
        "attributes": survey.attributes,
        **_compare(people, learners, settings, seed),
        "notes": survey.notes,
    }
    if what_if:
        changes = [change["answer"] for change in summary["people"][people[0].name]["changes"]]
        own_folder = folder and folder / "stand-in"
        summary["stand_in"] = what_if.run(people[0], changes, settings, seed, own_folder)
    if folder:
        write_answers(folder, summary)
    return AnswersReplay(summary, folder)


def _check_size(survey: Survey) -> None:
    options = max(len(answer.options) for answers in survey.people.values() for answer in answers)
    if options > MOST_OPTIONS:
        raise InputError(f"a question has {options:,} options, past the limit of {MOST_OPTIONS}.")
    if len(survey.attributes) > MOST_OBJECTIVES:
        cause = f"there are {len(survey.attributes):,}, past the limit of {MOST_OBJECTIVES}."
        raise SettingError.at("survey.attributes", f"{cause} Name those that matter.")


def _names(survey: Survey, wanted: str | int | None, just_one: bool) -> set[str]:
    """Who is replayed. A "what if" that names nobody takes whoever answered most."""
    if wanted is None and just_one:
        return {max(survey.people, key=lambda name: len(survey.people[name]))}
    if wanted is not None and str(wanted) not in survey.people:
        hint = near_miss(str(wanted), list(survey.people)[:500])
        raise SettingError.at("person", f"nobody is called {wanted!r}. {hint:.200}")
    return set(survey.people) if wanted is None else {str(wanted)}


def _learners(given: dict[str, Any] | str | None, attributes: int) -> dict[str, Choice[Learner]]:
    """The one asked for, or else all. With one attribute, the others have nothing to learn."""
    if given:
        table = {"kind": given} if isinstance(given, str) else {"kind": "tracker", **given}
        choices = [_Picked.model_validate({"learner": table}).learner]
    else:
        others = [kind for kind in LEARNERS.members if kind != "tracker" and attributes > 1]
        choices = [LEARNERS.choose(kind) for kind in ("tracker", *others)]
    for choice in choices:
        if choice.factory is not Tracker or attributes > 1:
            with within("learner"):
                choice.build(objectives=attributes, rng=stream(0, "learner"))
    return {choice.kind.lower(): choice for choice in choices}


def _compare(
    people: Sequence[Person],
    learners: Mapping[str, Choice[Learner]],
    settings: Mapping[str, Any],
    seed: int,
) -> dict[str, Any]:
    portraits, tracked = {}, {}
    for person in people:
        forecasts, portrait = portray(person, settings)
        tracked[person.name] = marks(person.choices(), forecasts)
        own = score([tracked[person.name]])
        scores = {key: own[key] for key in ("accuracy", "log_loss")}
        portraits[person.name] = {"answers": len(person.answers), **scores, **portrait}
    results = {}
    for name, kind in learners.items():
        is_tracker = kind.factory is Tracker
        group = people if is_tracker or len(learners) == 1 else _sample(people, seed)
        paired: list[Matrix] = [tracked[person.name] for person in group]
        marked = (
            paired if is_tracker else [marks(p.choices(), predict(kind, p, seed)) for p in group]
        )
        beside = {"people": len(group), "tracker_log_loss": score(paired)["log_loss"]}
        results[name] = score(marked) | beside
    guesses = [marks(p.choices(), [_even(a.options) for a in p.answers]) for p in people]
    return {
        "answers": sum(len(person.answers) for person in people),
        "guessing": score(guesses),
        "learners": results,
        "people": portraits,
    }


def _sample(people: Sequence[Person], seed: int) -> list[Person]:
    """People at random, until they have given enough answers."""
    order = stream(seed, "sample").permutation(len(people))
    totals = np.cumsum([len(people[index].answers) for index in order])
    return [people[index] for index in order[: np.searchsorted(totals, SAMPLED_ANSWERS) + 1]]


def _even(options: Matrix) -> Matrix:
    return np.full(len(options), 1 / len(options))
