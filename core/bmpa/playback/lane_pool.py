"""The lane workers that the latest request calls for."""

from collections.abc import Callable
from itertools import zip_longest

from bmpa.errors import BmpaError, error_message
from bmpa.learners.base import LearnerSpec
from bmpa.learners.registry import LEARNERS, REFERENCE_LEARNER
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.frames import Request
from bmpa.playback.lane_host import LaneHost, SharedPast
from bmpa.playback.lane_worker import Clock, LaneWorker
from bmpa.run.experiment import Experiment, Lane, LanePlan
from bmpa.run.fields import LARGEST_STEP
from bmpa.run.stream import open_stream
from bmpa.types import Progress

_STUCK_SECONDS = 1.0  # a child process whose job has taken longer is not passed on to a new run

MakeHost = Callable[[LearnerSpec], LaneHost]


class LanePool:
    """A worker for each lane. When the request changes, those that fit are kept."""

    def __init__(self, make_host: MakeHost, clock: Clock, wake: Callable[[], None]) -> None:
        self.lanes: list[LaneWorker] = []
        self.reference: LaneWorker | None = None
        self.workers: list[LaneWorker] = []  # the lanes, and then the reference
        self._make_host = make_host
        self._clock = clock
        self._wake = wake
        self._experiment: Experiment | None = None
        self._data_map: DataMap | None = None

    def update(self, request: Request, progress: Progress) -> DataMap:
        """Set up the request's lanes, and return their data. If loading fails, nothing changes."""
        experiment = request.experiment
        data_map = self._data_map_for(request, progress)
        lanes = list(experiment.lanes)
        if request.reference:
            lanes.append(Lane(REFERENCE_LEARNER))

        spare = list(self.workers)
        workers = []
        for lane in lanes:
            plan = _plan_or_problem(experiment, lane)
            fitting = [worker for worker in spare if _fits(worker, data_map, plan)]
            if fitting:
                spare.remove(fitting[0])
                workers.append(fitting[0])
            else:
                workers.append(LaneWorker(data_map, plan, self._clock, self._wake))
        for worker in spare:
            worker.retire()
        for worker in workers:
            if worker.spec and worker.host is None:
                past = self._shared_past(worker, experiment)
                host = _take_child_process(spare, worker, past) or self._make_host(worker.spec)
                worker.start(host, past)
        _close_hosts(spare)

        self._experiment = experiment
        self._data_map = data_map
        self.workers = workers
        self.lanes = workers[: len(experiment.lanes)]
        self.reference = workers[-1] if request.reference else None
        return data_map

    def close(self) -> None:
        """End every lane."""
        for worker in self.workers:
            worker.retire()
        _close_hosts(self.workers)

    def furthest_step(self) -> int:
        """Return how far the playhead may go: to the end, or to where the user must choose."""
        steps = [lane.status.waiting_step for lane in self.lanes if not lane.failure]
        return min((step for step in steps if step is not None), default=LARGEST_STEP)

    def blocking_lanes(self, step: int) -> list[LaneWorker]:
        """Return the lanes that the playhead waits for. The others follow as best they can.

        These are the built-in learners with a budget. One that is slow to compile is left out,
        unless they all are. If there are none, but there is a user's rule, the lane that follows
        the playhead best sets the pace, so a stuck rule never does.
        """
        alive = [lane for lane in self.lanes if not lane.failure]
        steady = [lane for lane in alive if not lane.may_lag]
        if steady:
            ready = [lane for lane in steady if not lane.is_compiling or lane.worth_waiting_for]
            return ready or steady
        if not any(lane.is_external for lane in alive):
            return alive

        def lag(lane: LaneWorker) -> tuple[bool, int, float]:
            seconds_per_step = lane.status.seconds / max(lane.status.known, 1)
            return not lane.is_at(step), abs(lane.status.step - step), seconds_per_step

        furthest = max(lane.status.last_step for lane in alive)
        return [min((lane for lane in alive if lane.status.last_step == furthest), key=lag)]

    def _data_map_for(self, request: Request, progress: Progress) -> DataMap:
        """Return the request's data, reusing as much of the present data as still holds."""
        dataset = request.dataset
        new = request.experiment
        old = self._experiment
        if old and self._data_map:
            stream = self._data_map.stream
            if dataset is None and new.dataset_key() == old.dataset_key():
                dataset = stream.dataset
            if dataset is stream.dataset and new.stream_key() == old.stream_key():
                if new.stream_events == old.stream_events:
                    return self._data_map
                return DataMap(stream.with_events(new))
        return DataMap(open_stream(new, dataset, progress))

    def _shared_past(self, worker: LaneWorker, experiment: Experiment) -> SharedPast | None:
        """Return a present run that differs from the new worker's only by the events."""
        old = self._experiment
        if old is None or experiment.stream_key() != old.stream_key():
            return None
        changed_steps = []
        for pair in zip_longest(experiment.events, old.events):
            if pair[0] != pair[1]:
                changed_steps += [event.step for event in pair if event]
        if not changed_steps:
            return None
        for other in self.workers:
            if other.host and other.trace and _same_but_for_events(worker, other):
                return SharedPast(other.host, other.run_id, min(changed_steps))
        return None


def _plan_or_problem(experiment: Experiment, lane: Lane) -> LanePlan | str:
    try:
        return experiment.plan(lane)
    except BmpaError as error:
        return error_message(error)


def _fits(worker: LaneWorker, data_map: DataMap, plan: LanePlan | str) -> bool:
    # Reloading a user's rule registers a new spec under the old name.
    spec = None if isinstance(plan, str) else LEARNERS[plan.learner]
    return worker.data_map is data_map and worker.plan == plan and worker.spec is spec


def _same_but_for_events(one: LaneWorker, other: LaneWorker) -> bool:
    if isinstance(one.plan, str) or isinstance(other.plan, str):
        return False
    return (
        one.spec is other.spec
        and one.data_map.stream.dataset is other.data_map.stream.dataset
        and one.plan._replace(budgets={}) == other.plan._replace(budgets={})
    )


def _take_child_process(
    spare: list[LaneWorker], worker: LaneWorker, past: SharedPast | None
) -> LaneHost | None:
    """Take the host of a spare worker with the same user's rule, as starting one takes seconds."""
    if not worker.is_external:
        return None
    candidates = []
    for old in spare:
        still_starting = old.trace is None
        if old.spec is worker.spec and (still_starting or old.job_seconds < _STUCK_SECONDS):
            candidates.append(old)
    if not candidates:
        return None
    with_the_past = [old for old in candidates if past and old.run_id == past.run_id]
    chosen = (with_the_past or candidates)[0]
    spare.remove(chosen)
    return chosen.host


def _close_hosts(workers: list[LaneWorker]) -> None:
    for worker in workers:
        if worker.host:
            worker.host.close()
