"""The report's plots, as SVG. None of them holds text from a course."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unknot.eval.results import RunResults
from unknot.eval.summary import Summary

_GREY, _BLUE = "#9aa3ad", "#1f6fb2"
_LAST_BAR = 20  # it also holds every higher CC


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: bytes


def plots(results: RunResults, summary: Summary) -> Iterator[Plot]:
    if summary.answers.programs:
        yield _distribution(results)
        yield _distance(results)
    if len(summary.conditions) > 1:
        yield _conditions(summary)
        yield _conflict(summary)


def _distribution(results: RunResults) -> Plot:
    axes = _axes("CC", "Programs")
    for side, label, shift, colour in (
        ("before", "input", -0.2, _GREY),
        ("after", "answer", 0.2, _BLUE),
    ):
        counts = Counter(min(row[side]["cc"], _LAST_BAR) for _, row in results.answers())
        axes.bar([cc + shift for cc in counts], [*counts.values()], 0.4, color=colour, label=label)
    axes.legend(frameon=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _plot(f"CC before and after. Any above {_LAST_BAR} counts as {_LAST_BAR}.", axes)


def _distance(results: RunResults) -> Plot:
    axes = _axes("CC of the input", "Edit distance, in characters")
    points = Counter((r["before"]["cc"], r["measures"]["distance"]) for _, r in results.answers())
    shown = "the answer"
    for condition in results.plan.conditions[-1:]:
        drawn = results.scored(condition)
        means = ((o.cc, fmean(m.distance for m in t.passing)) for _, o, t in drawn if t.passing)
        if sampled := Counter((cc, round(distance)) for cc, distance in means):
            points, shown = sampled, f"its passing {condition} samples"
    axes.scatter([x for x, _ in points], [y for _, y in points], 18, _BLUE, alpha=0.5, linewidths=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _plot(f"Each program's distance from {shown}.", axes)


def _conditions(summary: Summary) -> Plot:
    axes = _axes(f"pass@{summary.k}", "")
    for place, each in enumerate(summary.conditions):
        for rate, shift, colour, label in (
            (each.pass_at_k, -0.17, _GREY, "with copies"),
            (each.rewrite_at_k, 0.17, _BLUE, "without"),
        ):
            if rate:
                axes.hlines(place + shift, rate.low, rate.high, colour)
                legend = "" if place else label
                axes.plot(rate.value, place + shift, "o", c=colour, ms=4, label=legend)
    names = [each.condition.rpartition(": ")[2] for each in summary.conditions]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return _plot(f"pass@{summary.k} of each prompt, with 95% intervals.", axes)


def _conflict(summary: Summary) -> Plot:
    axes = _axes(f"pass@{summary.k}", "CC of passing samples")
    for each in summary.conditions:
        if each.pass_at_k and (cc := each.profile["cc"]):
            one_shot = ": " in each.condition
            point = each.pass_at_k.value, cc.value
            axes.plot(*point, "o", color=_GREY if one_shot else _BLUE, zorder=2 if one_shot else 3)
            if not one_shot:
                offset = (-20, 7 if each is summary.conditions[0] else -14)  # they may coincide
                axes.annotate(each.condition, point, xytext=offset, textcoords="offset points")
    axes.margins(0.2)
    left, right = axes.get_xlim()
    axes.set_xlim(max(left - 0.02, -0.01), min(right + 0.02, 1.01))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _plot("Passing against simplifying. Grey points are the one-shot prompts.", axes)


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.6, 3.6), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _plot(caption: str, axes: Axes) -> Plot:
    assert isinstance(axes.figure, Figure)
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "unknot"}):  # the same run gives the same file
        axes.figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plot(caption, svg.getvalue())
