import json

import numpy as np
import pytest

from bmpa.cli.main import main
from bmpa.cli.recipes import as_command, as_python
from bmpa.data.advice import warnings_for
from bmpa.data.dataset import DataSource
from bmpa.data.loading import load
from bmpa.data.read_options import ReadOptions
from bmpa.errors import BmpaError
from bmpa.formats.experiment_file import open_experiment, save_experiment
from bmpa.run.events import Event
from bmpa.run.experiment import Experiment
from bmpa.run.run import Run
from bmpa.run.stream import open_stream


@pytest.fixture
def path(tmp_path):
    """A file with an outlier, under which minmax squeezes the other rows together."""
    random = np.random.RandomState(0)
    rows = np.column_stack([random.normal(size=(300, 3)), random.randint(2, size=300)])
    rows[0, :3] = 500
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",", header="a,b,c,class", comments="")
    return tmp_path / "rows.csv"


@pytest.mark.parametrize("scale", ["none", "minmax", "standard", "unit", "peak"])
def test_the_default_gamma_suits_the_scaling(path, scale):
    for data in (path, "vehicle"):
        stream = open_stream(Experiment(data, scale=scale))
        warnings = warnings_for(stream.x, stream.y, stream.experiment.gamma, "gaussian")
        assert not any("γ" in warning for warning in warnings)


def test_a_built_in_set_keeps_its_tuned_gamma_under_its_own_scaling():
    assert open_stream(Experiment("banana", scale="minmax")).experiment.gamma == 64


def test_a_saved_gamma_stays_whatever_the_scaling(path, tmp_path, capsys):
    saved = tmp_path / "saved.bmpa.json"
    save_experiment(Experiment(path, limit=5), saved)
    assert main(["run", str(saved), "--scale", "none", "--json"]) == 0
    assert (
        json.loads(capsys.readouterr().out)["params"]["gamma"] == load(DataSource(str(path))).gamma
    )


def test_kept_and_ignored_columns_are_saved_copied_and_overruled(path, tmp_path, capsys):
    experiment = Experiment(DataSource(str(path), reading=ReadOptions(keep="a", ignore=["b", "c"])))
    saved = tmp_path / "saved.bmpa.json"
    save_experiment(experiment, saved)
    assert open_experiment(saved).data == experiment.data
    assert as_command(experiment).text.endswith("--keep a --ignore b --ignore c")
    assert "ignore=('b', 'c')" in as_python(experiment)
    assert main(["run", str(saved), "--keep", "b", "--limit", "5"]) == 0
    assert "2 features" in capsys.readouterr().out


@pytest.mark.parametrize("number", ["9" * 400, "-" + "9" * 5000, "1e999", "NaN", "9" * 20])
@pytest.mark.parametrize("field", ["noise", "length", "budget", "gamma", "seed", "holdout"])
def test_an_absurd_number_in_a_file_gets_a_short_message_with_its_field(tmp_path, field, number):
    data = f'"name": "moons", "{field}": {number}'
    fields = f'"data": {{{data}}}'
    if field not in ("noise", "length"):
        fields = f'"data": "moons", "{field}": {number}'
    file = tmp_path / "odd.bmpa.json"
    file.write_text(f'{{"format": "bmpa-experiment", "version": 1, "experiment": {{{fields}}}}}')
    with pytest.raises(BmpaError, match=f"{field} must be .{{10,90}}$"):
        open_experiment(file)


@pytest.mark.parametrize("point", [5, None, "ab", np.float64(1)])
def test_a_point_that_is_no_list_of_numbers_is_refused(point):
    with pytest.raises(BmpaError, match="point must be"):
        Event("point", 1, 0, point)


def test_a_later_budget_that_a_learner_cannot_have_is_refused_at_the_start():
    stream = open_stream(Experiment("moons", ["nogd"], events=[Event("budget", 50, 5_001)]))
    with pytest.raises(BmpaError, match="limited to a budget of 5,000, not 5,001"):
        Run(stream, stream.experiment.plan(stream.experiment.lanes[0]))
