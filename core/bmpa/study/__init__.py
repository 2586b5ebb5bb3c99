"""Studies, which are many runs at once, and their answers, tables and charts.

A Study (grid.py) lists experiments, and each becomes a Trial (trial_planner.py, trials.py). A study
runs in stages (study_stages.py): a GammaSearch (tuning.py) may pick each γ, the scored runs follow,
and then a file's own order is checked (order_check.py). In each stage a StudyRunner (runner.py)
looks trials up in the RunStore (run_store.py) and gives the rest to an executor (executors.py).
StudyResults (study_results.py) groups the outcomes for answer.py, summary.py and the charts
(rate_plots.py, heat_maps.py).

Here too are the mistake bound (bound.py), the reproduction of the paper and the thesis, and what
the window runs in the background: the sliders' previews (preview.py) and the luck check (luck.py).
"""
