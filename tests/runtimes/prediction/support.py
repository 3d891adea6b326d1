"""Made-up logs for the predictor's tests."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.log_options import AllFinished, Last, LogOptions
from caseloom.runtimes.models.predictor_options import PredictorOptions
from caseloom.runtimes.prediction import learn_predictor
from caseloom.runtimes.prediction.features import features_of
from caseloom.runtimes.prediction.lessons import Lessons
from caseloom.runtimes.prediction.outcomes import Outcomes
from caseloom.runtimes.prediction.vocabulary import learn_vocabulary

BEGIN = datetime(2024, 1, 1)
QUARTER = Last(share=0.25)


def orders(cases=400, seed=0):
    """A large amount is audited two steps later, which is slow. Letters need reminders."""
    random, rows = np.random.default_rng(seed), []
    for case in range(cases):
        amount, channel = int(random.integers(1, 100)), str(random.choice(["web", "letter"]))
        steps = [("receive", 0), ("check", 0.5)]
        while channel == "letter" and random.random() < 0.4:
            steps.append(("remind", 1))
        steps += [("approve", 1), *([("audit", 6)] if amount > 50 else []), ("ship", 1), ("bill", 2)]
        time = BEGIN + timedelta(hours=5 * case)
        for activity, days in steps:
            time += timedelta(seconds=round(86_400 * days * random.gamma(4, 1 / 4)))
            rows.append((f"c{case}", activity, time, amount, channel, str(random.choice(["p", "q", "r"]))))
    return pl.DataFrame(rows, ["case", "activity", "time", "amount", "channel", "resource"], orient="row")


def frame_of(*traces):
    """A letter is an activity. Events are a day apart, and so are the starts of cases."""
    rows = [
        (f"c{case}", activity, BEGIN + timedelta(days=case + step))
        for case, trace in enumerate(traces)
        for step, activity in enumerate(trace)
    ]
    return pl.DataFrame(rows, ["case", "activity", "time"], orient="row")


def log_of(frame, holdout=QUARTER, **options):
    return read_log(frame, LogOptions(**{"finished": AllFinished(), "holdout": holdout} | options))


def learn(frame, holdout=QUARTER, **options):
    return learn_predictor(log_of(frame, holdout), PredictorOptions(**options))


def lessons_of(log, until=None):
    vocabulary = learn_vocabulary(log, PredictorOptions(), [])
    return Lessons(Outcomes(features_of(log, vocabulary), until), 0)


def every_prefix(frame):
    """Each prefix as a case of its own, named `CASE/LENGTH`."""
    parts = [
        events.head(length).with_columns(case=pl.lit(f"{case}/{length}"))
        for (case,), events in frame.group_by("case", maintain_order=True)
        for length in range(1, events.height + 1)
    ]
    return pl.concat(parts)


def held_out(frame):
    return frame.filter(pl.col("case").is_in(log_of(frame).scoring.cases["case"].to_list()))
