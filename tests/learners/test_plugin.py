import pickle

import numpy as np
import pytest

from bmpa.errors import BmpaError
from bmpa.learners.plugin import example_plugin, load_plugin
from bmpa.learners.registry import families, spec_of

HEAD = "import numpy as np\ndef cost(examples, weights, ages, gram):\n"
RNG = np.random.RandomState(0)
X = RNG.uniform(-1, 1, (300, 3))
Y = (X[:, 0] > 0) + (X[:, 1] > 0).astype(np.int32)
PARAMS = {"budget": 12, "gamma": 2}


@pytest.fixture
def load(tmp_path):
    def load(text, name="mine"):
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        return load_plugin(tmp_path / f"{name}.py")

    return load


@pytest.mark.parametrize(
    ("name", "costs"),
    [
        ("bmpa-o", "-ages"),
        ("bmpa-o", "[np.inf] * len(ages)"),
        ("bmpa-s", "(weights**2).sum(axis=1)"),
        ("bmpa-p", "(weights**2).sum(axis=1) / np.linalg.inv(gram).diagonal()"),
    ],
)
def test_the_papers_rules_written_as_plugins_equal_the_built_in_ones(load, name, costs):
    mine = load(f"{HEAD}    return {costs}").create(PARAMS, X, 3)
    theirs = spec_of(name).create(PARAMS, X, 3)
    mine.warm_up()
    for part, budget in ((slice(100), 5), (slice(100, 200), 20), (slice(200, None), 1)):
        np.testing.assert_allclose(mine.learn(X[part], Y[part]), theirs.learn(X[part], Y[part]))
        np.testing.assert_allclose(mine.set_budget(budget), theirs.set_budget(budget))
        mine = pickle.loads(pickle.dumps(mine.copy()))


def test_the_rule_sees_the_stored_examples_oldest_first_with_their_gram_matrix(load):
    checks = """
    distances = ((examples[:, None] - examples) ** 2).sum(axis=2)
    assert np.allclose(gram, np.exp(-2 * distances)) and weights.shape == (13, 3)
    assert ages[-1] == 0 and (np.diff(ages) < 0).all()
    return np.append(examples[:-1, 0], np.nan)"""
    learner = load(HEAD + checks).create(PARAMS, X, 3)
    learner.learn(X, Y)
    assert np.sort(learner.support().points[:, 0])[1] > 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    return (", "line 3: SyntaxError"),
        ("\0", "line 1: "),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)", "line 2: SystemExit: 3"),
        ("x = 1", "must define the function cost"),
        ("\ndef cost(weights): pass", r"line 2: the function must be cost\(examples"),
        (HEAD + "    return helper()\ndef helper():\n    return 1 / 0", "line 5: ZeroDivision"),
        (HEAD + "    return np.linalg.inv(0 * gram)", "line 3: LinAlgError"),
        (HEAD + "    raise SystemExit", "line 3: SystemExit$"),
        (HEAD + "    raise ValueError('two\\nlines')", "line 3: ValueError: two lines"),
        (HEAD + "    weights[0] = 0", "line 3: .*read-only"),
        (HEAD + "    return weights", r"line 2: .*13 numbers.*shape \(13, 3\)"),
        (HEAD + "    pass", "line 2: .*NoneType"),
        (HEAD + "    return ['a'] * 13", "line 2: .*str"),
        (HEAD + "    return ages * 1j", "line 2: .*complex"),
        (HEAD + "    return ages * np.nan", "line 2: .*NaN"),
    ],
)
def test_any_error_is_one_line_with_its_file_and_line(load, text, message):
    with pytest.raises(BmpaError, match=rf"^mine\.py.*{message}"):
        load(text).create(PARAMS, X, 3).learn(X, Y)


def test_reloading_replaces_a_rule_unless_the_new_one_is_broken(load):
    load(f'"""First."""\n{HEAD}    return ages')
    second = load(f'"""Second."""\n{HEAD}    return ages')
    with pytest.raises(BmpaError):
        load("(")
    assert families()["Your rules"] == [second]
    assert (second.name, second.summary) == ("mine", "Second.")


def test_names_that_are_taken_and_missing_files_are_refused(load, tmp_path):
    with pytest.raises(BmpaError, match="built-in"):
        load("raise SystemExit", "bmpa-p")
    load_plugin(example_plugin())
    with pytest.raises(BmpaError, match="same name"):
        load(HEAD + "    return ages", "fading")
    with pytest.raises(BmpaError, match="cannot read"):
        load_plugin(tmp_path / "absent.py")


def test_the_shipped_example_learns():
    spec = load_plugin(example_plugin())
    assert spec.plugin == str(example_plugin().resolve())
    assert (spec.create(PARAMS, X, 3).learn(X, Y).prediction != Y).mean() < 0.3
