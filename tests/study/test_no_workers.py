"""A study does not wait in silence for a cluster that has no workers."""

import pytest

from bmpa.errors import Cancelled
from bmpa.study.cluster import DaskExecutor
from bmpa.study.study_stages import run_study
from oracles.studies import small_study


def test_a_scheduler_without_workers_is_reported(store, tmp_path):
    distributed = pytest.importorskip("distributed")

    def give_up(message):
        raise Cancelled(message)

    cluster = distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    )
    with cluster, pytest.raises(Cancelled, match="has no workers"):
        run_study(small_study(), DaskExecutor(cluster.scheduler_address, warn=give_up), store)
