"""Changing the scaling, and with it a γ that the user has not chosen."""

from bmpa.data.defaults import default_gamma
from bmpa.learners.params import GAMMA
from bmpa_gui.state.app_state import AppState
from bmpa_gui.state.task import Task


class ScalingChanger:
    """A background search for the γ that suits a new scaling, after which both are set at once."""

    def __init__(self, state: AppState) -> None:
        self._state = state
        self._task: Task | None = None
        state.document.opened.connect(self._cancel)

    def change_to(self, scale: str) -> None:
        """Set the scaling. If γ is the default of the old one, it becomes that of the new."""
        self._cancel()
        document = self._state.document
        frame = self._state.playback.frame
        dataset = document.dataset or (frame.stream.dataset if frame else None)
        if dataset is None:
            document.edit(scale=scale)
            return
        old_scale = document.experiment.scale

        def apply(gammas: list[float]) -> None:
            old_gamma, new_gamma = gammas
            if document.experiment.gamma != old_gamma or new_gamma == old_gamma:
                document.edit(scale=scale)
                return
            document.edit(scale=scale, gamma=new_gamma)
            self._state.messages.show_status(f"γ = {GAMMA.text(new_gamma)} suits this scaling.")

        scales = (old_scale, scale)
        self._task = Task(lambda _: [default_gamma(dataset, each) for each in scales], document)
        self._task.done.connect(apply)
        self._state.tasks.start("Scaling", self._task)

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None
