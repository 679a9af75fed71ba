"""What a replayed survey found, as sentences and tables for the terminal and the report alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from simdm.analysis.formatting import rounded
from simdm.analysis.report.content import TextTable, bracketed, percent

_CHANGES_TOLD = 6

Record = Mapping[str, Any]


def findings(summary: Record) -> list[str]:
    """The main one first. A summary from release 0.1 has only individuals."""
    population, people = summary.get("population"), summary["people"]
    if len(people) == 1 and population:
        return [_lone_person(*next(iter(people.items())))]
    if not population:
        return [_individuals(people)]
    if population["p"] is None:
        told = [f"A change cannot be tested for: {population['reason']}."]
    else:
        told = [_verdict(population), _size(population), _consistency(population)]
    told += [_comparison(summary[key], key) for key in ("groups", "waves") if summary[key]]
    return [*filter(None, told), *filter(None, [_individuals(people)])]


def tastes_table(found: Record, periods: Sequence[str]) -> TextTable:
    """For the population, or for groups or waves. With two periods, it gives the change too."""
    unit, is_pair = found["unit"], len(periods) == 2
    measure, rows = "worth" if unit else "weight", []
    for own in found["attributes"]:
        weights = " / ".join(f"{period['value']:.2f}" for period in own["weight"])
        worth = " / ".join(rounded(period["value"], 3) for period in own["worth"] or ())
        last = own[f"{measure}_change"] if is_pair else (own[measure] or [None])[0]
        rows.append([own["attribute"], own["better"], weights, *[worth] * bool(unit)])
        if len(periods) <= 2:
            rows[-1].append((_change(last) if is_pair else _interval(last)) if last else "")
    named = f": {' / '.join(periods)}" if len(periods) > 1 else ""
    headings = ["Attribute", "Better", f"Weight{named}", *[f"In {unit}{named}"] * bool(unit)]
    last_heading = ["Change [95%]" if is_pair else "95% interval"] * (len(periods) <= 2)
    return TextTable(headings + last_heading, rows)


def periods_of(population: Record) -> list[str]:
    if population["p"] is None:
        return ["overall"]
    return ["before", "after"] if population["shape"] == "sudden" else ["early", "late"]


def tastes_caption(population: Record) -> str:
    caption = "A weight is an attribute's share of what all add over their ranges."
    if unit := population["unit"]:
        caption += f" 'In {unit}' is how much more {unit} counts the same as one more of it."
    is_halved = "shape" in population and "early" in periods_of(population)
    return caption + " Early and late are the two halves." * is_halved


def learners_table(summary: Record) -> TextTable:
    rows = [
        [
            name,
            f"{own['answers']:,}",
            percent(own["accuracy"]),
            bracketed(own["log_loss"], own["log_loss_interval"], ".3f"),
            bracketed((own.get("alone") or {}).get("log_loss"), None, ".3f"),
        ]
        for name, own in [*summary["learners"].items(), ("guessing", summary["guessing"])]
        if own["answers"]
    ]
    columns = 5 if any(row[4] for row in rows) else 4
    headings = ["Learner", "Answers", "Accuracy", "Log loss [95%]", "Alone"]
    return TextTable(headings[:columns], [row[:columns] for row in rows])


def learners_findings(summary: Record) -> list[str]:
    """Each learner is set against the tracker on the people that it met."""
    learners = {name: own for name, own in summary["learners"].items() if own["answers"]}
    if not learners:
        return ["No answer can be scored, as none chose an option."]
    best = min(
        learners, key=lambda name: learners[name]["log_loss"] - learners[name]["tracker_log_loss"]
    )
    own, lead = learners[best], " has the lowest log loss. It" * (len(learners) > 1)
    told = [
        f"{best}{lead} predicts {percent(own['accuracy'])} of the answers from each person's "
        f"earlier ones; guessing gets {percent(summary['guessing']['accuracy'])}."
    ]
    if len(learners) == 1:
        return [*told, "To compare the learners on about 2,000 answers, add --set sample=2000"]
    if any(own.get("alone") for own in learners.values()):
        told.append("'Alone' is the log loss with only the directions from other people's answers.")
    if sampled := [own for own in learners.values() if own["people"] < len(summary["people"])]:
        told.append(
            f"The learners were compared on {sampled[0]['people']:,} people, on whom the tracker's "
            f"log loss is {sampled[0]['tracker_log_loss']:.3f}."
        )
    return told


def _p(p: float) -> str:
    return "p < 1e-10" if p < 1e-10 else f"p = {p:.2g}"


def _interval(estimate: Record) -> str:
    return " to ".join(rounded(end, 3) for end in estimate["interval"])


def _change(estimate: Record) -> str:
    low, high = (rounded(end, 2) for end in estimate["interval"])
    return f"{'+' * (estimate['value'] > 0)}{rounded(estimate['value'], 2)} [{low}, {high}]"


def _verdict(population: Record) -> str:
    if not population["changed"]:
        return f"No change of taste is found in the population ({_p(population['p'])})."
    when = "gradually"
    if change := population["change"]:
        low, high = (rounded(end, 4) for end in change["interval"])
        when = f"day {rounded(change['day'], 4)}" if "day" in change else ""
        when = when or f"question {change['question']} of {change['of']}"
        when += f" ({low} to {high})" * (low != high)
        is_clear = population["shape"] == "sudden"
        when = f"suddenly, at {when}" if is_clear else f"either gradually or at about {when}"
    return f"The population's tastes changed ({_p(population['p'])}), {when}."


def _size(population: Record) -> str:
    rows, unit = population["attributes"], population["unit"]
    if not population["changed"]:
        known = sorted((own["detectable"], own["attribute"]) for own in rows if own["detectable"])
        if not known or known[0][0] > 1:
            return "The survey is too small to show even a doubling of one taste."
        least = ", ".join(f"{share:.0%} for {name}" for share, name in known[:4] if share <= 1)
        return f"Four times in five, it would have shown a change halfway in one taste of {least}."
    measure = "worth" if unit else "weight"

    def clarity(own: Record) -> float:
        change = own[f"{measure}_change"]
        return abs(change["value"]) / (change["interval"][1] - change["interval"][0] + 1e-300)

    own = max((own for own in rows if own[measure]), key=clarity)
    first, last = (rounded(period["value"], 3) for period in own[measure])
    what = f"the worth of {own['attribute']}, counted in {unit}," if unit else ""
    what = what or f"the weight of {own['attribute']}"
    change = _change(own[f"{measure}_change"])
    return f"Most clearly, {what} went from {first} to {last}: a change of {change}."


def _consistency(population: Record) -> str:
    own = population["consistency"]
    if not own["changed"]:
        return ""
    way = "more consistent, as by learning" if own["value"] > 1 else "noisier, as by fatigue"
    return (
        f"Apart from taste, answers grew {way}: the options' differences counted "
        f"{own['value']:.2f} times as much later on ({_interval(own)})."
    )


def _comparison(found: Record, things: str) -> str:
    differ = "differ" if found["p"] <= 0.05 else "are not found to differ"
    told = f"The {things} {', '.join(found['names'])} {differ} in taste ({_p(found['p'])})"
    if (p := found["drift_p"]) is None:
        return f"{told}."
    return f"{told}. Their drift {'differs' if p <= 0.05 else 'is not found to differ'} ({_p(p)})."


def _individuals(people: Record) -> str:
    tested = sum(own.get("p", 0) is not None for own in people.values())
    changed = [
        f"{name} at answer {' and '.join(str(change['answer']) for change in own['changes'])}"
        for name, own in people.items()
        if own["changes"]
    ]
    if not tested:
        return "Nobody gave enough answers to be tested alone."
    if not changed:
        caveat = " A few dozen answers each show only the largest changes."
        is_short = max(own["answers"] for own in people.values()) < 100
        return f"Taken one by one, none of {tested:,} people stands out.{caveat * is_short}"
    more = f", and {len(changed) - _CHANGES_TOLD:,} more" if len(changed) > _CHANGES_TOLD else ""
    rate = " (5% of such findings may be false)" * all("p" in own for own in people.values())
    return (
        f"By their own answers, {len(changed):,} of {tested:,} people changed{rate}: "
        f"{', '.join(changed[:_CHANGES_TOLD])}{more}."
    )


def _lone_person(name: str, own: Record) -> str:
    if own["p"] is None:
        return f"{name} gave too few answers, or on too few attributes, to test for a change."
    if not own["changes"]:
        return f"No change of mind is established for {name} ({_p(own['p'])})."
    changes = "; ".join(
        f"at answer {change['answer']} ({' to '.join(map(str, change['interval']))}), when the "
        f"weight of {change['attribute']} moved by {_change(change['weight_change'])}"
        for change in own["changes"]
    )
    return f"{name} changed their mind ({_p(own['p'])}) {changes}."
