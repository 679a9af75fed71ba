"""Replaying choices that were recorded elsewhere, such as a survey's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import NonNegativeInt
from threadpoolctl import threadpool_limits

from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError, Settings, explained, refuse_unknown, within
from simdm.errors import InputError, near_miss
from simdm.preferences.learner import LEARNERS, Learner
from simdm.preferences.surveys import Answered, Layout, Survey, read_survey
from simdm.scenarios.reading import Document
from simdm.scenarios.scenario import SEARCH_TABLES
from simdm.simulation import run_folder
from simdm.streams import stream
from simdm.surveys import prediction
from simdm.surveys.artificial import fitted_people
from simdm.surveys.choices import Choices
from simdm.surveys.files import write_answers
from simdm.surveys.individuals import individual_drift
from simdm.surveys.mixed_logit import fit_steady
from simdm.surveys.population import MOST_GROUPS, Order, compare_groups, population_drift, time_axes
from simdm.surveys.prediction import Forecasts, Person, score
from simdm.surveys.stand_in import WhatIf
from simdm.surveys.tastes import pooled_logit

FORMAT = 1
MOST_OPTIONS, MOST_ATTRIBUTES = 100, 60
# Most learners take ten milliseconds an answer, so unasked they meet only a survey this small.
FEW_ANSWERS = 500


@dataclass(frozen=True)
class AnswersReplay:
    summary: dict[str, Any] = field(repr=False)
    folder: Path | None = None


class Request(Settings):
    """The settings that do not belong to a "what if"."""

    survey: Layout = Layout()
    person: str | int | None = None
    by: Order = "question"
    unit: str | None = None
    learner: dict[str, Any] | str | None = None
    sample: NonNegativeInt | None = None
    """About how many answers the learners are compared on."""


class _Picked(Settings):
    learner: Annotated[Choice[Learner], LEARNERS]


def replay_answers(
    table: Any,
    *,
    overrides: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
) -> AnswersReplay:
    """Say whether the people in a file or DataFrame of choices changed, and score the learners.

    `overrides` takes dotted keys: those of `Request`, and any other of a search scenario, which
    asks "what if" of a stand-in.
    """
    source = str(table) if isinstance(table, str | PathLike) else "the DataFrame"
    overrides = overrides or {}
    tables = Document({}, source).overridden(overrides).tables
    with explained(source):
        refuse_unknown(tables, (*Request.model_fields, *SEARCH_TABLES))
        request = Request.model_validate(
            {k: tables[k] for k in Request.model_fields if k in tables}
        )
    survey = read_survey(table, **request.survey.model_dump(exclude_unset=True))
    survey = replace(survey, people={n: [*map(_sorted, own)] for n, own in survey.people.items()})
    simulated = not tables.keys() <= Request.model_fields.keys()
    with explained(source):
        _check(survey, request)
        names = _names(survey, request.person, simulated)
        learners = _learners(request.learner, len(survey.attributes))
        choices = Choices.of(survey)
        clocks = time_axes(survey, choices, request.by)
    scenario = {k: v for k, v in overrides.items() if k.split(".")[0] in SEARCH_TABLES}
    what_if = WhatIf.checked(source, scenario, len(survey.attributes)) if simulated else None
    if folder := None if out is None else Path(out):
        run_folder.claim(folder, private=True)

    summary: dict[str, Any] = {"format": FORMAT, "source": Path(source).name, "seed": seed}
    settings = next((k.settings for k in learners.values() if prediction.takes_prior(k)), {})
    with threadpool_limits(1):  # Threads would change the last digits, and gain nothing here.
        summary |= _drift(survey, choices, clocks, request.unit, seed)
        people = [person for person in prediction.people_of(survey) if person.name in names]
        tracked = _follow(summary, people, settings)
        group = _sample(people, request, seed)
        summary |= _compare(people, group, tracked, learners, seed)
    if what_if:
        changes = [change["answer"] for change in summary["people"][people[0].name]["changes"]]
        own_folder = folder and folder / "stand-in"
        summary["stand_in"] = what_if.run(people[0], changes, settings, seed, own_folder)
    if folder:
        write_answers(folder, summary)
    return AnswersReplay(summary, folder)


def _sorted(answer: Answered) -> Answered:
    """With its options in one order, so that no result depends on how the table listed them."""
    order = np.lexsort(answer.options.T)
    place = np.argsort(order).tolist()
    choice, worst = (None if row is None else place[row] for row in (answer.choice, answer.worst))
    ranking = tuple(place[row] for row in answer.ranking)
    return replace(
        answer, options=answer.options[order], choice=choice, ranking=ranking, worst=worst
    )


def _check(survey: Survey, request: Request) -> None:
    options = max(len(answer.options) for answers in survey.people.values() for answer in answers)
    if options > MOST_OPTIONS:
        raise InputError(f"a question has {options:,} options, past the limit of {MOST_OPTIONS}.")
    if len(survey.attributes) > MOST_ATTRIBUTES:
        cause = f"there are {len(survey.attributes):,}, past the limit of {MOST_ATTRIBUTES}."
        raise SettingError.at("survey.attributes", f"{cause} Name those that matter.")
    if request.unit not in (None, *survey.attributes):
        hint = near_miss(str(request.unit), survey.attributes)
        raise SettingError.at("unit", f"no attribute is called {request.unit!r}. {hint}")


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
        kinds = [_Picked.model_validate({"learner": table}).learner]
    else:
        names = dict.fromkeys([LEARNERS.default, *(LEARNERS.members if attributes > 1 else ())])
        kinds = [*map(LEARNERS.choose, names)]
    for kind in kinds:
        if attributes > 1 or not prediction.takes_prior(kind):
            with within("learner"):
                kind.build(objectives=attributes, rng=stream(0, "learner"))
    return {kind.kind.lower(): kind for kind in kinds}


def _drift(
    survey: Survey, choices: Choices, clocks: dict[str, Any], unit: str | None, seed: int
) -> dict[str, Any]:
    """What is found without any learner, from everybody's answers."""
    steady, notes = fit_steady(choices), list(survey.notes)
    population, fit = population_drift(steady, clocks, unit)
    counts = [*map(len, survey.people.values())]
    people = individual_drift(steady, counts)
    for own, answers in zip(people, survey.people.values(), strict=True):
        own["answers"] = len(answers)
        for change in own["changes"]:
            change["day"] = answers[change["answer"] - 1].day
    found: dict[str, Any] = {"population": {"people": len(counts), **population}}
    for role in ("group", "wave"):
        labels = [getattr(answer, role) for own in survey.people.values() for answer in own]
        found[f"{role}s"] = compare_groups(steady, labels, next(iter(clocks.values())), unit)
        if len(set(labels)) > MOST_GROUPS:
            notes.append(f"The {role}s are not compared: there are more than {MOST_GROUPS}.")
    if tied := [name for name in survey.attributes if name not in choices.attributes]:
        notes.append(f"No effect is given for {', '.join(tied)}: the other attributes fix them.")
    if unit not in (None, population["unit"]):
        notes.append(f"{unit} does not clearly count, so it cannot serve as the unit.")
    return found | {
        "attributes": survey.attributes,
        "coefficients": pooled_logit(choices),
        "people": dict(zip(survey.people, people, strict=True)),
        "fitted": fitted_people(fit, population, people, stream(seed, "fitted")),
        "notes": notes,
    }


def _follow(
    summary: dict[str, Any], people: Sequence[Person], settings: Mapping[str, Any]
) -> dict[str, Forecasts]:
    """Keep these people in the summary, each with the tracker's belief. Gives its forecasts."""
    tracked, drift, summary["people"] = {}, summary["people"], {}
    for person in people:
        tracked[person.name], belief = prediction.follow(person, settings)
        own, marks = drift[person.name], person.marks(tracked[person.name])
        changed_by = own.pop("changed_by")
        for moment in belief["over_time"]:
            moment["change_chance"] = changed_by[moment["answer"] - 1]
        own["change_at"] = own["changes"][-1]["answer"] if own["changes"] else None
        own["accuracy"], own["log_loss"] = marks.mean(axis=0).tolist() if len(marks) else [None] * 2
        summary["people"][person.name] = belief | own
    return tracked


def _compare(
    people: Sequence[Person],
    group: Sequence[Person],
    tracked: Mapping[str, Forecasts],
    learners: Mapping[str, Choice[Learner]],
    seed: int,
) -> dict[str, Any]:
    """Each learner with what other people's answers tell, and `alone`, on the same `group`."""

    def scored(some: Sequence[Person], forecasts: Sequence[Forecasts]) -> dict[str, Any]:
        marks = [person.marks(own) for person, own in zip(some, forecasts, strict=True)]
        return score(marks) | {"people": len(some)}

    results, beside = {}, scored(group, [tracked[own.name] for own in group]) if group else {}
    for name, kind in learners.items():
        is_native = prediction.takes_prior(kind)
        wanted = group and not (is_native and len(learners) == 1)
        alone = [prediction.predict_alone(kind, person, seed) for person in group] if wanted else []
        if is_native:
            results[name] = scored(people, list(tracked.values()))
        elif alone:
            pooled = prediction.with_population(group, alone) if group[0].prior else alone
            results[name] = scored(group, pooled)
        else:
            continue
        results[name]["alone"] = scored(group, alone) if alone else None
        results[name]["tracker_log_loss"] = (results[name] if is_native else beside)["log_loss"]
    even = [[np.full(len(a.options), 1 / len(a.options)) for a in own.answers] for own in people]
    answers = sum(len(person.answers) for person in people)
    return {"answers": answers, "guessing": scored(people, even), "learners": results}


def _sample(people: Sequence[Person], request: Request, seed: int) -> list[Person]:
    """On whom learners are compared: everybody, nobody, or people at random."""
    order = stream(seed, "sample").permutation(len(people))
    totals = np.cumsum([0, *(len(people[index].answers) for index in order)])
    if request.sample is None:
        return list(people) if request.learner or totals[-1] <= FEW_ANSWERS else []
    return [people[index] for index in order[: np.searchsorted(totals, request.sample)]]
