"""The examples in the docstrings of the public names."""

import doctest
import inspect

import pytest

import bmpa


@pytest.mark.parametrize("name", bmpa.__all__)
def test_a_public_name_has_its_parameters_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    public = getattr(bmpa, name)
    text = inspect.getdoc(public)
    if not (inspect.isclass(public) and issubclass(public, Exception)):
        described = text.partition("Parameters\n----------")[2]
        assert [p for p in inspect.signature(public).parameters if p not in described] == []
    test = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    assert test.examples
    assert doctest.DocTestRunner().run(test).failed == 0
