"""Makes the tables of docs/predictor.md: `python -m benchmarks.prediction TABLE [LOG...]`.

The tables are `guide`, `folds`, `deadline`, `training` and `apply`.
"""

import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import cpdist

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.runtimes import load, notes
from caseloom.runtimes.arrays import spelled
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.log_options import AllFinished, Fold, Last, LogOptions
from caseloom.runtimes.models.predictor_options import (
    Boosted,
    Greedy,
    Lstm,
    NGram,
    PredictorOptions,
    PrefixTreeGuide,
)
from caseloom.runtimes.prediction import PredictorModel, learn_predictor
from caseloom.runtimes.prediction.features import features_of
from caseloom.runtimes.prediction.lessons import Lessons
from caseloom.runtimes.prediction.outcomes import Outcomes
from caseloom.runtimes.prediction.prefix_tree import grow_tree
from caseloom.runtimes.prediction.scoring import commonest_successors, metrics_of, score_prefixes
from caseloom.runtimes.prediction.vocabulary import learn_vocabulary

PAPER_LOGS = ("tax_helpdesk", "tax_bpi12_w", "tax_bpi12_w_no_repeat", "bpic2013_incidents")
FOLD_LOGS = ("helpdesk", "receipt", "bpic2013_incidents")
FIGURES = ("accuracy", "accuracy_open", "suffix_similarity", "remaining_mae_days")
LAST_THIRD = Last(share=0.33)


def path_of(name):
    return next((SHARED / "data/logs").glob(f"{name}.*.gz"))


def log_of(name, holdout=LAST_THIRD):
    columns = {"case": "CaseID", "activity": ("ActivityID",), "time": "CompleteTimestamp"}
    options = LogOptions(finished=AllFinished(), holdout=holdout, **(columns if "tax_" in name else {}))
    return read_log(path_of(name), options)


def lessons_of(log):
    vocabulary = learn_vocabulary(log.training, PredictorOptions(), [])
    return Lessons(Outcomes(features_of(log.training, vocabulary)), 0)


def figures_of(metrics, names=FIGURES):
    return [getattr(metrics, name) for name in names]


def with_guide(predictor, log):
    """The metrics of the same model with the prefix tree, which has no part in training."""
    lessons, model = lessons_of(log), predictor.model
    tree = grow_tree(lessons, lessons.rows, PrefixTreeGuide().top)
    guided = PredictorModel(model.settings, model.parts | {"guide": tree.arrays})
    scored = Outcomes(features_of(log.scoring, model.settings.vocabulary))
    return metrics_of(score_prefixes(guided, scored, commonest_successors(lessons), []), has_deadline=False)


def guide(names=PAPER_LOGS):
    models = {
        "`lstm`, greedy": PredictorOptions(model=Lstm(), decode=Greedy()),
        "`ngram`": PredictorOptions(model=NGram()),
        "`boosted`": PredictorOptions(model=Boosted()),
        "`auto`": PredictorOptions(),
    }
    rows = []
    for name in names:
        log = log_of(name)
        for label, options in models.items():
            began = time.process_time()
            predictor = learn_predictor(log, options)
            rows.append([name, label, *figures_of(predictor.metrics), round(time.process_time() - began, 1)])
            if isinstance(options.model, Lstm):
                rows.append([name, f"{label}, prefix tree", *figures_of(with_guide(predictor, log)), ""])
    print_table(["Log", "Model", *FIGURES, "CPU seconds"], rows)


def similarity_with_end(model, log):
    """Another reading of suffix similarity: the end is a symbol of each suffix, and every prefix counts."""
    features = features_of(log.scoring, model.settings.vocabulary)
    rows, text = np.arange(len(features.codes)), spelled(features.codes)
    end = chr(features.vocabulary.end)
    predicted = [each + end for each in model.forecast(features, rows, np.zeros(len(rows))).suffixes]
    real = [text[row + 1 : last + 1] + end for row, last in enumerate(Outcomes(features).last_rows)]
    return cpdist(predicted, real, scorer=DamerauLevenshtein.normalized_similarity).mean()


def folds(names=FOLD_LOGS):
    rows = []
    for name in names:
        figures = []
        for number in range(1, 6):
            log = log_of(name, Fold(number=number))
            predictor = learn_predictor(log)
            figures.append([*figures_of(predictor.metrics), similarity_with_end(predictor.model, log)])
        rows.append([name, *(f"{each.mean():.4f} ± {each.std(ddof=1):.3f}" for each in np.array(figures).T)])
    print_table(["Log", *FIGURES, "Similarity with the end"], rows)


def deadline(names=("helpdesk", "receipt")):
    """The deadline is the time within which three quarters of the training cases finish, in whole days."""
    rows, figures = [], ("breach_auc", "breach_precision", "breach_recall")
    for name in names:
        log = log_of(name, Fold(number=1))
        lessons = lessons_of(log)
        days = int(np.ceil(np.quantile(lessons.features.elapsed[log.training.offsets[1:] - 1], 0.75)))
        predictor = learn_predictor(log, PredictorOptions(model=NGram(), deadline=timedelta(days)))
        scored = Outcomes(features_of(log.scoring, predictor.model.settings.vocabulary))
        prefixes = score_prefixes(predictor.model, scored, commonest_successors(lessons), []).drop_nulls(
            "breached"
        )
        bins = prefixes.group_by((pl.col("chance") * 10).floor().alias("bin")).agg(
            gap=(pl.col("chance") - pl.col("breached")).sum().abs()
        )
        rows.append(
            [name, days, *figures_of(predictor.metrics, figures), bins["gap"].sum() / prefixes.height]
        )
    print_table(["Log", "Deadline, days", *figures, "Calibration error"], rows)


def curve(epochs_of, lessons, options):
    """The CPU seconds and the validation loss after each epoch, until early stopping."""
    import torch

    from caseloom.runtimes.neural import seeded
    from caseloom.runtimes.prediction.lstm_training import Traces

    # The first optimiser imports much, which is no part of training.
    torch.optim.NAdam([torch.zeros(1)]).step()
    points = []
    with seeded(0):
        began = time.process_time()
        for epoch in epochs_of(Traces(lessons), options):
            points.append((time.process_time() - began, epoch.validation_loss))
            print("{:.2f} s, loss {:.4f}".format(*points[-1]), file=sys.stderr)
            if len(points) - 1 - np.argmin([loss for _, loss in points]) >= options.patience:
                break
    return points


def training(names=("tax_helpdesk", "helpdesk")):
    """On a log with long traces, such as `tax_bpi12_w`, the recipe takes up to half an hour."""
    from benchmarks.prediction_recipe import padded_epochs
    from caseloom.runtimes.prediction.lstm_training import epochs

    rows = []
    for name in names:
        log = log_of(name)
        began = time.process_time()
        learn_predictor(log)
        auto, lessons = time.process_time() - began, lessons_of(log)
        ours, theirs = curve(epochs, lessons, Lstm()), curve(padded_epochs, lessons, Lstm(epochs=15))
        slow, target = min(theirs, key=lambda point: point[1])
        quick = next((seconds for seconds, loss in ours if loss <= target), np.nan)
        best = min(loss for _, loss in ours)
        rows.append([name, target, slow, quick, slow / quick, best, theirs[4][0], auto])
    headers = ["Log", "Recipe's best loss", "Recipe, s", "`lstm`, s", "Ratio", "Best loss of `lstm`"]
    print_table([*headers, "Five epochs of the recipe, s", "`auto`, trained and scored, s"], rows)


def running_cases(log, count):
    """Held-out cases, cut off at random and repeated under new ids, with the file's own headers."""
    part, random = log.scoring, np.random.default_rng(0)
    cases = random.integers(part.cases.height, size=count)
    lengths = random.integers(1, np.maximum(np.diff(part.offsets)[cases], 2))
    rows = np.concatenate([part.offsets[case] + np.arange(n) for case, n in zip(cases, lengths, strict=True)])
    events = part.events[rows].with_columns(case=np.repeat(np.arange(count), lengths))
    roles = {role: log.reading.roles[role][0] for role in ("case", "activity", "time")}
    roles = {role: header for role, header in roles.items() if header not in log.attributes}
    return events.select(*roles, *log.attributes).rename(roles)


def apply(names=("helpdesk", "tax_bpi12_w", "bpic2013_incidents")):
    rows = []
    for name in names:
        log = log_of(name)
        with tempfile.TemporaryDirectory() as scratch, notes.collected():
            folder, cases = Path(scratch), running_cases(log, 10_000)
            learn_predictor(log).save(folder)
            cases.write_csv(folder / "cases.csv")
            model = load(folder)
            brief, _ = best_of(lambda model=model, cases=cases: model.next_activities(cases), 2)
            full, _ = best_of(lambda model=model, cases=cases: model.apply(cases), 1)
            command = run([*CASELOOM, "apply", folder, folder / "cases.csv", "-o", folder / "out.csv"])
        rows.append([name, cases.height, brief, full, command.seconds])
    print_table(["Log", "Events", "`next_activities`, s", "`apply`, s", "`caseloom apply`, s"], rows)


if __name__ == "__main__":
    tables = {each.__name__: each for each in (guide, folds, deadline, training, apply)}
    if len(sys.argv) < 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    tables[sys.argv[1]](*([sys.argv[2:]] if sys.argv[2:] else []))
