"""Measures the duration models: `python -m benchmarks.durations accuracy|dates|logs|factorisation|commands`.

`factorisation` needs scikit-surprise.
"""

import sys
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.runtimes.durations import learn_durations
from caseloom.runtimes.durations.factorisation import factorise
from caseloom.runtimes.logs import read_dataset, read_log
from caseloom.runtimes.models.duration_options import (
    Boosted,
    DurationOptions,
    Knn,
    Linear,
    LogDurationOptions,
    Mean,
    MovingAverage,
    Rcpmf,
    Smoothing,
    Svr,
)
from caseloom.runtimes.models.expressions import Column, call
from caseloom.runtimes.models.log_options import DatasetOptions, LatestBy, LogOptions, Random

TABLES, LOGS = SHARED / "data" / "tables", SHARED / "data" / "logs"
SHARES = (0.8, 0.6, 0.4, 0.2)
SEEDS = range(5)
COMPARED = (Mean(), MovingAverage(), Smoothing(), Knn(), Linear(), Svr(), Rcpmf(), Boosted())
STARTED = Column(column="Start Time")

FABRIC = {
    "path": TABLES / "rcpmf_a.csv.gz",
    "reading": DatasetOptions(where=call("!=", Column(column="R"), 810)),
    "options": DurationOptions(
        target="R",
        actor="A",
        item="B",
        context=call("season", Column(column="Q")),
        features=tuple("DEFGHKLMN"),
    ),
    "date": "Q",
    "published": Rcpmf(rate=0.001, penalty=1.8, offsets=False),
}
TRIPS = {
    "path": TABLES / "citibike_jc_*.csv.gz",
    "reading": DatasetOptions(
        where=call("<=", Column(column="Trip Duration"), 3600),
        derive={"hour": call("hour", STARTED), "weekday": call("weekday", STARTED)},
    ),
    "options": DurationOptions(
        target="Trip Duration",
        actor="Start Station ID",
        item="End Station ID",
        context=call("season", STARTED),
        features=("User Type", "Birth Year", "Gender", "hour", "weekday"),
    ),
    "date": "Start Time",
    # The paper's 0.0005 and 1.5, taken to be for minutes.
    "published": Rcpmf(rate=0.0005 / 60, penalty=1.5 * 60, offsets=False),
}
DATA = {"Fabric orders, days": FABRIC, "Bike trips, seconds": TRIPS}
TRIPS_SPEC = f"""
dataset trips from "{TRIPS["path"]}" {{
  where: `Trip Duration` <= 3600
  derive: {{ hour: hour(`Start Time`), weekday: weekday(`Start Time`) }}
}}
durations lead from trips {{
  target: `Trip Duration`, actor: `Start Station ID`, item: `End Station ID`, context: season(`Start Time`)
  features: [`User Type`, `Birth Year`, Gender, hour, weekday]
  model: MODEL
}}
"""
FABRIC_SPEC = f"""
dataset orders from "{FABRIC["path"]}" {{ where: R != 810 }}
durations lead from orders {{
  target: R, actor: A, item: B, context: season(Q), features: [D, E, F, G, H, K, L, M, N], model: MODEL
}}
"""
LOG_SPEC = f"""
log events from "{LOGS}/FILE"
durations lead from events {{ model: MODEL }}
"""


def read(data, holdout):
    return read_dataset(data["path"], data["reading"].model_copy(update={"holdout": holdout}))


def plain_lightgbm(dataset, options):
    """LightGBM with its own defaults, on the same columns."""
    rows = dataset.rows.select(options.actor, options.item, *options.features).to_pandas()
    rows["context"] = dataset.evaluator.evaluate(options.context, dataset.rows).to_numpy()
    named = [options.actor, options.item, *rows.select_dtypes(exclude="number")]
    rows = rows.astype(dict.fromkeys(named, "category")).rename(columns=lambda name: name.replace(" ", "_"))
    target, held_out = dataset.rows[options.target].to_numpy(), dataset.held_out
    model = lightgbm.LGBMRegressor(verbosity=-1, n_jobs=1).fit(rows[~held_out], target[~held_out])
    return np.sqrt(np.mean((model.predict(rows[held_out]) - target[held_out]) ** 2))


def scores(data, holdout):
    dataset, options = read(data, holdout), data["options"]
    result = learn_durations(dataset, options.model_copy(update={"compare": COMPARED}))
    paper = learn_durations(
        dataset, options.model_copy(update={"model": data["published"], "compare": (Mean(by="pair"),)})
    )
    return {
        **{f"`{each.kind}`": result.metrics.values()[f"{each.kind}_rmse"] for each in COMPARED},
        "`mean(by: pair)`": paper.metrics.mean_rmse,
        "RCPMF as published": paper.metrics.rmse,
        "LightGBM, its defaults": plain_lightgbm(dataset, options),
        "`auto`": result.metrics.rmse,
        "coverage of `auto`": result.metrics.coverage,
    }


def print_scores(title, holdouts):
    """`holdouts(data, share)` gives the splits to average over."""
    for name, data in DATA.items():
        columns = [
            pd.DataFrame([scores(data, each) for each in holdouts(data, 1 - share)]).mean()
            for share in SHARES
        ]
        print(f"\n{title}")
        print_table([name, *(f"{share:.0%}" for share in SHARES)], pd.concat(columns, axis=1).itertuples())
        sys.stdout.flush()


def accuracy():
    print_scores(
        "RMSE, five random splits", lambda _, share: [Random(share=share, seed=seed) for seed in SEEDS]
    )


def dates():
    print_scores("RMSE, split by date", lambda data, share: [LatestBy(share=share, by=data["date"])])


def logs():
    readings = {
        "callcenter.csv.gz": LogOptions(time_format="%d.%m.%y %H:%M"),
        "loanapp_sim.csv.gz": LogOptions(),
        "repair_sample2.xes.gz": LogOptions(),
        "bpic2017_w_part.xes.gz": LogOptions(),
        "helpdesk.xes.gz": LogOptions(),
        "sepsis.xes.gz": LogOptions(),
    }
    options = LogDurationOptions(compare=(Mean(by="item"), Rcpmf(), Boosted()))
    rows = []
    for name, reading in readings.items():
        result = learn_durations(read_log(LOGS / name, reading), options)
        errors = [f"{rmse:.3g} / {mae:.3g}" for _, rmse, mae in result.scores.rows()]
        rows.append([name.split(".")[0], *errors, f"{result.metrics.coverage:.0%}"])
    print_table(["RMSE / MAE, hours", "`auto`", "`mean(by: item)`", "`rcpmf`", "`boosted`", "coverage"], rows)


def factorisation_times(data, rank):
    import surprise

    options = data["options"]
    rows = read(data, None).rows.select(options.actor, options.item, options.target).to_pandas()
    target = rows[options.target]
    rows[options.target] = (target - target.mean()) / target.std()
    ratings = surprise.Dataset.load_from_df(
        rows, surprise.Reader(rating_scale=(-99, 99))
    ).build_full_trainset()
    peer = surprise.SVD(n_factors=rank, n_epochs=50, biased=False, lr_all=0.005, reg_all=0.1, random_state=0)
    codes = tuple(pd.factorize(rows[name])[0].astype(np.int32) for name in (options.actor, options.item))
    sizes = tuple(int(each.max()) + 1 for each in codes)
    settings = Rcpmf(rank=rank, rate=0.005, penalty=0.1)
    scaled = rows[options.target].to_numpy()
    ours, (u, v) = best_of(lambda: factorise(codes, sizes, scaled, settings, 0))
    theirs, _ = best_of(lambda: peer.fit(ratings))
    # Both number actors and items as they first appear.
    errors = [
        np.sqrt(np.mean((scaled - np.einsum("ij,ij->i", actors[codes[0]], items[codes[1]])) ** 2))
        for actors, items in ((u, v), (peer.pu, peer.qi))
    ]
    return len(rows), rank, ours, theirs, theirs / ours, "{:.3f} / {:.3f}".format(*errors)


def factorisation():
    rows = [factorisation_times(data, rank) for data in DATA.values() for rank in (5, 50)]
    print_table(["Rows", "Rank", "Caseloom, s", "Surprise, s", "Ratio", "Training RMSE of each"], rows)


def command_times(text, path, model):
    with tempfile.TemporaryDirectory() as folder:
        spec, out = Path(folder, "spec.loom"), Path(folder, "out")
        spec.write_text(text.replace("MODEL", model).replace("FILE", path.name))
        built = run([*CASELOOM, "build", spec, "-o", out])
        applied = run([*CASELOOM, "apply", out / "lead", path, "-o", Path(folder, "rows.csv")])
    return path.name, f"`{model}`", built.seconds, applied.seconds, round(built.peak_mb)


def commands():
    inputs = [
        (FABRIC_SPEC, FABRIC["path"]),
        (TRIPS_SPEC, TRIPS["path"]),
        (LOG_SPEC, LOGS / "bpic2012.xes.gz"),
    ]
    rows = [command_times(*each, model) for each in inputs for model in ("rcpmf", "auto")]
    print_table(["Data", "Model", "`build`, s", "`apply` on all rows, s", "Peak MB"], rows)


if __name__ == "__main__":
    {each.__name__: each for each in (accuracy, dates, logs, factorisation, commands)}[sys.argv[1]]()
