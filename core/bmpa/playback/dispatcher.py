"""Decide where the playhead goes, which lane works next, and when a frame is due.

It has no thread and never waits. The Scheduler calls it, and so can a test with a fake clock.
"""

import math
from collections.abc import Callable, Sequence

from bmpa.pictures.curves import axis_end_for, baseline_curves
from bmpa.pictures.data_map import DataMap
from bmpa.pictures.frames import Frame, Move, News, RenderOptions, Request
from bmpa.playback.landmarks import LANDMARKS, find_landmark
from bmpa.playback.lane_pool import LanePool
from bmpa.playback.lane_worker import Clock, LaneWorker
from bmpa.run.experiment import Experiment
from bmpa.run.notes import advice_notes, passes_notes
from bmpa.run.run import steps_in
from bmpa.types import Progress

TICK_SECONDS = 0.012  # the longest wait before the playhead is looked at again, in play
_UNSEEN_TICK_SECONDS = 0.05  # between two of its moves, while the first still waits to be shown
_STRIDE_SECONDS = 0.025  # of learning between two moves of the playhead, flat out
_REPLAY_SECONDS = 0.06  # a replay that ends within this time is not shown until it has
_IDLE_SECONDS = 0.3  # of pause, before the lanes start to look ahead
_LONGEST_TICK_SECONDS = 0.25  # time lost to a longer stall is not made up for
_KNOWN_LEVELS = 20  # looking ahead makes a new frame only for each such part of the stream


class Dispatcher:
    """The logic that keeps a LanePool in step with the latest request.

    After publishing a frame it makes no other until `frame_taken` or the next request.
    """

    _data_map: DataMap  # of the request in force

    def __init__(
        self, pool: LanePool, publish: Callable[[News], None], clock: Clock, cores: int
    ) -> None:
        self.step = 0  # the playhead
        self._pool = pool
        self._publish = publish
        self._clock = clock
        self._cores = cores  # how many of the blocking lanes may work at once
        self._request: Request | None = None
        self._requested_at = 0.0
        self._advice: tuple[str, ...] = ()
        self._moves: list[Move] = []  # not yet made
        self._advanced_at = 0.0
        self._steps_owed = 0.0  # the fraction of a step left over from the latest tick
        self._frame_wanted_since: float | None = None
        self._to_draw: set[LaneWorker] = set()  # their next job is to draw
        self._awaited: list[LaneWorker] | None = None  # by the frame in the making, if any
        self._last_published: object = None
        self._published_step = 0

    def accept(self, requests: Sequence[Request], progress: Progress) -> None:
        """Follow the last of these requests, and make the moves of them all.

        If its data cannot be loaded this raises, and nothing is done until the next request.
        """
        for request in requests:
            if request.move and request.move.kind == "to":
                self._moves = [request.move]
            elif request.move:
                self._moves.append(request.move)
        request = requests[-1]
        self._request = None
        self._data_map = self._pool.update(request, progress)
        self._advice = _advice_for(self._data_map, request.experiment)
        self._request = request
        self.step = min(self.step, len(self._data_map.stream))
        now = self._clock()
        self._requested_at = now
        self._advanced_at = now
        self._frame_wanted_since = now
        self._to_draw = set()
        self._awaited = None

    def frame_taken(self) -> None:
        """Allow the next frame, as the window has taken the last."""
        self._frame_wanted_since = self._clock()

    def dispatch(self) -> bool:
        """Do what can be done now. Return whether the mere passing of time could bring more."""
        request = self._request
        if request is None:
            return False
        while self._moves and self._make_move(self._moves[0]):
            del self._moves[0]
        furthest = self._pool.furthest_step()
        self.step = min(self.step, furthest)
        blocking = self._pool.blocking_lanes(self.step)
        all_at_playhead = all(lane.is_at(self.step) for lane in blocking)
        axis_end = axis_end_for(self.step, len(self._data_map.stream))
        options = request.options._replace(axis_end=axis_end)
        end = min((lane.status.last_step for lane in blocking), default=self.step)
        end = min(end, furthest)
        if request.stop_at is not None:
            end = min(end, request.stop_at)

        if self._frame_is_due(all_at_playhead):
            self._begin_frame(request, options, blocking)
        self._assign_jobs(request, options, blocking)
        if self._awaited is not None and not any(map(self._will_draw_soon, self._awaited)):
            self._awaited = None
            self._publish_frame(request, options, blocking, end)
        if request.speed and self.step < end and all_at_playhead and self._awaited is None:
            self.step = min(end, self.step + self._stride(request.speed, blocking))
            self._assign_jobs(request, options, blocking)

        playing = request.speed > 0 and self.step < end
        may_turn_idle = self._clock() - self._requested_at < 2 * _IDLE_SECONDS
        return playing or may_turn_idle or any(worker.busy for worker in self._pool.workers)

    def _make_move(self, move: Move) -> bool:
        """Move the playhead. Return False if the lanes must first look further ahead."""
        if move.kind not in ("to", "by"):
            return self._jump_to_landmark(move)
        step = move.amount if move.kind == "to" else self.step + move.amount
        self.step = max(0, min(step, len(self._data_map.stream)))
        return True

    def _jump_to_landmark(self, move: Move) -> bool:
        lanes = self._pool.lanes
        if move.kind != "disagreement":
            lanes = lanes[move.lane : move.lane + 1]
        lanes = [lane for lane in lanes if not lane.failure]
        if any(lane.is_compiling for lane in lanes):
            return False
        forward = move.amount > 0
        more_to_come = forward and any(lane.status.can_look_ahead for lane in lanes)
        if more_to_come and move.kind == "error":  # the largest may be anywhere
            return False
        found = None
        if lanes:
            traces = [lane.trace.view() for lane in lanes if lane.trace]
            found = find_landmark(move.kind, traces, lanes[0].status.budget, self.step, forward)
        if found is not None:
            self.step = found
        elif more_to_come:
            return False
        else:
            name = LANDMARKS[move.kind].removeprefix("largest ")
            self._publish(f"There is no {'later' if forward else 'earlier'} {name}.")
        return True

    def _stride(self, speed: float, blocking: list[LaneWorker]) -> int:
        """Return how many steps to move the playhead now."""
        if math.isinf(speed):
            # As many as the lanes can learn in a stride's time, if they take turns on the cores.
            seconds = _STRIDE_SECONDS / math.ceil(len(blocking) / self._cores)
            statuses = [lane.status for lane in blocking]
            steps = min(steps_in(seconds, status.known, status.seconds) for status in statuses)
            return max(steps, *(status.block_size for status in statuses))
        now = self._clock()
        # One move for each frame makes the motion even, and saves the lanes small jobs.
        is_unseen = self._frame_wanted_since is None and self.step != self._published_step
        if is_unseen and now - self._advanced_at < _UNSEEN_TICK_SECONDS:
            return 0
        self._steps_owed += speed * min(now - self._advanced_at, _LONGEST_TICK_SECONDS)
        self._advanced_at = now
        steps = int(self._steps_owed)
        self._steps_owed -= steps
        return steps

    def _assign_jobs(
        self, request: Request, options: RenderOptions, blocking: list[LaneWorker]
    ) -> None:
        """Give a job to each idle worker that has something to do and a core to do it on."""
        working = [lane for lane in blocking if lane.worth_waiting_for and not lane.is_compiling]
        free_cores = self._cores - len(working)
        idle = not request.speed and self._clock() - self._requested_at > _IDLE_SECONDS

        def priority(worker: LaneWorker) -> tuple[bool, float]:
            """Those that must draw come first, and then those that have waited longest."""
            return worker not in self._to_draw, worker.job_began

        for worker in sorted(self._pool.workers, key=priority):
            if worker.failure:
                self._to_draw.discard(worker)
                continue
            if worker.busy or (worker in blocking and free_cores <= 0):
                continue
            # A lane that has not yet set off would be drawn blank, so it learns first.
            is_blank = worker.status.step == 0 and not worker.is_at(self.step)
            must_draw = worker in self._to_draw and (worker.may_lag or not is_blank)
            if must_draw:
                self._to_draw.discard(worker)
            should_look_ahead = bool(self._moves) or (idle and not worker.unbounded)
            if must_draw and not worker.has_frame(worker.status.step, options):
                worker.draw(options)
            elif not worker.is_at(self.step):
                worker.go_towards(self.step)
            elif should_look_ahead and worker.status.can_look_ahead:
                worker.look_ahead()
            if worker.busy and worker in blocking:
                free_cores -= 1

    def _frame_is_due(self, all_at_playhead: bool) -> bool:
        if self._frame_wanted_since is None or self._awaited is not None:
            return False
        return all_at_playhead or self._clock() - self._frame_wanted_since > _REPLAY_SECONDS

    def _begin_frame(
        self, request: Request, options: RenderOptions, blocking: list[LaneWorker]
    ) -> None:
        """Choose the workers that are to draw, and those that the frame waits for."""
        workers = self._pool.workers
        for worker in workers:
            if worker.may_lag and not worker.redraw_due and not worker.is_at(self.step):
                continue
            if worker.busy or not worker.has_frame(worker.status.step, options):
                self._to_draw.add(worker)
        if request.speed:
            # A quick rule is waited for too, so that its lane is not shown one frame late.
            quick_rules = [worker for worker in workers if worker.is_external and worker.keeps_up]
            self._awaited = blocking + quick_rules
        else:
            self._awaited = workers

    def _will_draw_soon(self, worker: LaneWorker) -> bool:
        if worker.busy:
            return worker.worth_waiting_for and (worker.is_drawing or worker in self._to_draw)
        return worker in self._to_draw

    def _publish_frame(
        self, request: Request, options: RenderOptions, blocking: list[LaneWorker], end: int
    ) -> None:
        """Publish the lanes' latest frames, unless that would show nothing new."""
        pool = self._pool
        step = self.step
        stream = self._data_map.stream
        # Found before the states are read, so that a frame never claims more than it holds.
        late = [worker for worker in pool.workers if not worker.has_frame(step, options)]
        states = {worker: worker.state for worker in pool.workers}
        known = min((lane.status.known for lane in blocking), default=0)
        known_level = _KNOWN_LEVELS * known // max(len(stream), 1)
        content = (request.generation, step, states, bool(self._moves), bool(late), known_level)
        if content == self._last_published:
            return
        self._last_published = content
        self._published_step = step
        self._frame_wanted_since = None
        behind = [lane for lane in blocking if lane in late]
        replaying = [lane for lane in behind if not states[lane].compiling]
        steps_behind = [lane.frame.step if lane.frame else 0 for lane in replaying]
        frame = Frame(
            generation=request.generation,
            experiment=request.experiment,
            data_map=self._data_map,
            step=step,
            axis_end=options.axis_end,
            lanes=tuple(states[lane] for lane in pool.lanes),
            reference=states[pool.reference] if pool.reference else None,
            baselines=baseline_curves(stream, step, options),
            dots=self._data_map.dots(step),
            advice=self._advice,
            caught_up=min([step, *steps_behind]) / step if step else 1.0,
            searching=bool(self._moves),
            known=known,
            stopped=step >= end and not behind,
            settled=not self._moves and not late,
        )
        self._publish(frame)


def _advice_for(data_map: DataMap, experiment: Experiment) -> tuple[str, ...]:
    """Return the notes on the data, and any warnings that γ or the kernel does not suit it."""
    stream = data_map.stream
    advice = [] if data_map.is_drawing else advice_notes(stream, experiment)
    return (*stream.test_notes, *passes_notes(stream), *advice)
