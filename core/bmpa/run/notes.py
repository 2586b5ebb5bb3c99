"""The notes on a run, which the command line prints and Python issues as warnings."""

from bmpa.data.advice import warnings_for
from bmpa.run.experiment import Experiment, is_file
from bmpa.run.stream import Stream


def stream_notes(stream: Stream) -> list[str]:
    """Return what the user should know of how the data was read and how it is streamed."""
    experiment = stream.experiment
    notes = [*stream.dataset.notes, *stream.test_notes, *passes_notes(stream)]
    if stream.holds_out_last_rows and stream.fixed_held_out:
        count = len(stream.fixed_held_out[1])
        notes.append(f"The rows may be in time order, so the last {count:,} are the ones held out.")
    if is_file(experiment.data) or experiment.data.arrays is not None:
        notes += advice_notes(stream, experiment)
    return notes


def passes_notes(stream: Stream) -> list[str]:
    """Return a note if the stream repeats examples, since they flatter the mistake rate."""
    if not stream.seen_before(len(stream)):
        return []
    return [
        f"With {stream.experiment.passes:,} passes, the mistake rate counts examples seen before. "
        f"Only the first {stream.pass_length:,} are new."
    ]


def advice_notes(stream: Stream, experiment: Experiment) -> list[str]:
    """Return any warnings that the order, the scaling or γ does not suit the experiment's lanes."""
    gamma = (experiment.gamma or 1.0) if experiment.uses("gamma") else None
    first_pass = slice(stream.pass_length)
    x = stream.x_without_events[first_pass]
    y = stream.y_without_events[first_pass]
    return list(warnings_for(x, y, gamma, experiment.kernel))


def changed_data_note(name: str) -> str:
    """Return the note for a data file whose fingerprint is not the saved one."""
    return f"{name} has changed since this experiment was saved."
