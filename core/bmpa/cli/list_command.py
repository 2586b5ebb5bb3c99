"""Name the learners with their parameters, the data sets and the lessons."""

import argparse
from itertools import groupby

from bmpa.cli.console import table
from bmpa.cli.setup_flags import load_plugins
from bmpa.data.catalogue import CATALOGUE
from bmpa.learners.params import MEMORY, Param
from bmpa.learners.registry import families
from bmpa.learners.user import river_models
from bmpa.lessons.finding import shipped_lessons
from bmpa.lessons.lesson_reader import read_lesson
from bmpa.run.experiment import SHARED_PARAMS

_PARAM_INDENT = " " * 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `bmpa list`."""
    parser.add_argument("--plugin", action="append", metavar="FILE", help="list its learner too")


def run(args: argparse.Namespace) -> None:
    """Print the shared parameters, the learners, the data sets and the lessons."""
    load_plugins(args.plugin)
    print("Shared parameters (--budget, --gamma, --kernel, --memory)")
    for param in (*SHARED_PARAMS, MEMORY):
        print(f"  {_describe(param)}")
    _print_learners()
    _print_river()
    _print_data_sets("Generated data (--length, --noise)", generated=True)
    _print_data_sets("Data sets", generated=False)
    _print_lessons()


def _print_learners() -> None:
    for family, specs in families().items():
        print(f"\nLearners: {family}")
        # Neighbours that have the same parameters share one list of them.
        for params, group in groupby(specs, key=lambda spec: spec.params):
            for spec in group:
                print(f"  {spec.name:<11} {spec.title}. {spec.summary}")
            shared = [param.name for param in params if param in SHARED_PARAMS]
            if shared:
                print(_PARAM_INDENT + ", ".join(shared))
            for param in params:
                if param not in SHARED_PARAMS:
                    print(_PARAM_INDENT + _describe(param))


def _print_river() -> None:
    state = "" if river_models.is_river_installed() else ", once it is installed"
    print(f"\nLearners: any classifier of River{state}, with --param for its keywords")
    for name, (title, summary) in river_models.OFFERED.items():
        print(f"  {name}\n{_PARAM_INDENT}{title}. {summary}")


def _print_data_sets(heading: str, generated: bool) -> None:
    rows = []
    for entry in CATALOGUE.values():
        if entry.generated == generated:
            shape = f"{entry.rows:,} × {entry.features}"
            rows.append([entry.name, shape, f"{entry.classes} classes", entry.description])
    print(f"\n{heading}\n{table(rows, left_aligned=4, indent='  ')}")


def _print_lessons() -> None:
    lessons = {name: read_lesson(path) for name, path in shipped_lessons().items()}
    rows = [[name, f"{lesson.title}. {lesson.summary}"] for name, lesson in lessons.items()]
    print(f"\nLessons (bmpa-gui --lesson NAME)\n{table(rows, left_aligned=2, indent='  ')}")


def _describe(param: Param) -> str:
    default = "the data's own" if param.name == "gamma" else param.text(param.default)
    about = f"{param.name}: {param.help}".strip()
    return f"{about} ({param.allowed()}; default {default})"
