"""The menu of registered learners, grouped by family."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QMenu

from bmpa.learners.registry import LEARNERS, families, spec_of
from bmpa.learners.user import river_models
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task
from bmpa_gui.state.task_list import TaskList
from bmpa_gui.widgets.basic import literal, tip


class LearnerOffer(NamedTuple):
    """What a menu says about a learner, which may not be loaded yet."""

    name: str
    title: str
    summary: str


def learner_offers() -> dict[str, list[LearnerOffer]]:
    """Return the registered learners by family, and River's usual three if it is installed.

    The lane that is played by hand is left out, since the Play menu starts it.
    """
    offers = {
        family: [
            LearnerOffer(spec.name, spec.title, spec.summary) for spec in specs if not spec.by_hand
        ]
        for family, specs in families().items()
    }
    if river_models.is_river_installed():
        usual = [LearnerOffer(name, *words) for name, words in river_models.OFFERED.items()]
        offers[river_models.FAMILY] = list(
            dict.fromkeys(usual + offers.get(river_models.FAMILY, []))
        )
    return offers


def choose_when_loaded(
    menu: QMenu, tasks: TaskList | None, choose: Callable[[str], None], learner: str
) -> None:
    """Call `choose(learner)`: at once, or else when River has been imported in the background.

    `tasks` shows that work and any failure. Without it, a failure is left for `choose` to meet.
    """
    if learner in LEARNERS:
        choose(learner)
        return
    task = Task(lambda _: spec_of(learner).name, menu)
    task.done.connect(choose)
    if tasks is None:
        task.failed.connect(lambda _: choose(learner))
        task.start()
    else:
        tasks.start("Loading River", task)


def fill_learner_menu(
    menu: QMenu,
    state: AppState,
    choose: Callable[[str], None],
    load_rule: Callable[[], None],
    current: str = "",
) -> None:
    """Replace a menu's items with the learners, and tick the one named `current`."""
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    for index, (family, offers) in enumerate(learner_offers().items()):
        if index == 0:  # The removal rules get no submenu, because users switch them most.
            menu.addAction(literal(f"{family}: whom to forget?")).setEnabled(False)
            group = menu
        else:
            group = menu.addMenu(literal(family))
        group.setToolTipsVisible(True)
        for offer in offers:
            action = group.addAction(literal(offer.title))
            action.setData(offer.name)
            action.setToolTip(tip(f"{offer.name}: {offer.summary}"))
            action.setCheckable(offer.name == current)
            action.setChecked(offer.name == current)
            on_chosen = partial(choose_when_loaded, menu, state.tasks, choose, offer.name)
            action.triggered.connect(lambda _=False, call=on_chosen: call())
        if index == 0:
            menu.addSeparator()
    menu.addSeparator()
    menu.addAction("Load your own rule or learner…", load_rule)
