import csv
import re
from dataclasses import replace

import numpy as np

from bmpa.cli import reproduce_command as command
from bmpa.cli.main import main
from bmpa.study.reproduction import protocol, reproduce, thesis


def test_a_small_protocol_from_end_to_end(tmp_path, monkeypatch, capsys):
    small = {"budgets": (10, 100), "rival_budgets": (10,), "limit": 120, "gamma_shuffles": 2}
    monkeypatch.setattr(command, "QUICK", replace(protocol.QUICK, shuffles=2, **small))
    wanted = [s for s in reproduce.PAPER_SETS if s.name in ("usps", "protein", "mnist")]
    monkeypatch.setattr(reproduce, "PAPER_SETS", tuple(wanted))
    rows = [r for r in protocol.thesis_rows() if r.data in ("german", "eeg")]
    rows = [r for i, r in enumerate(rows) if i % 8 == 0 or r.table > 4]
    for module in (protocol, thesis):
        monkeypatch.setattr(module, "thesis_rows", lambda: rows)
    x = np.random.RandomState(0).rand(130, 2)
    lines = (f"{1 + int(a > b)} 1:{a} 2:{b}\n" for a, b in x)
    (tmp_path / "usps").write_text("".join(lines), encoding="utf-8")
    out = tmp_path / "out"
    flags = ["--out", out, "--store", tmp_path / "kept", "--data-dir", tmp_path]
    assert main(["reproduce", "--quick", *map(str, flags)]) == 0

    assert "MPA beats the Perceptron" in capsys.readouterr().out
    for number in range(2, 7):
        assert all(
            (out / f"figure{number}.{kind}").stat().st_size for kind in ("png", "svg", "csv")
        )
    report = (out / "report.html").read_text(encoding="utf-8")
    assert all(re.match("#|data:", link) for link in re.findall(r'(?:src|href)="([^"]*)', report))
    assert "protein</td><td>missing</td><td>protein from https://" in report
    assert "stand-in: mnist5k" in report
    assert "130 × 2; the published set has 7,291 rows" in report
    with (out / "verdicts.csv").open(encoding="utf-8", newline="") as file:
        verdicts = list(csv.DictReader(file))
    assert {v["verdict"] for v in verdicts if v["claim"] == "The mistake bound holds"} == {"holds"}
    assert {v["verdict"] for v in verdicts if v["case"].startswith("eeg")} == {"not run"}
    first = next(v for v in verdicts if v["section"] == "table1")
    assert (first["published"], first["verdict"]) == ("0.3007", "holds")
    assert next(v for v in verdicts if v["section"] == "table6")["verdict"] == "does not hold"


def test_a_missing_data_folder(tmp_path, capsys):
    flags = ["--data-dir", str(tmp_path / "absent"), "--out", str(tmp_path / "out")]
    assert main(["reproduce", *flags]) == 1
    assert "cannot read the folder" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
