"""A log with known rules, made without any of Caseloom's own code."""

import random
from datetime import datetime, timedelta

import polars as pl


def planted_log(cases=2500, seed=0, *, with_chance=False):
    dice = random.Random(seed)
    rows = []
    for number in range(cases):
        began = datetime(2024, 1, 1) + timedelta(hours=number)
        rows += [
            {"case": f"c{number}", "activity": activity, "time": began + timedelta(hours=hours), **values}
            for hours, activity, values in sorted(_case(dice, with_chance), key=lambda event: event[0])
        ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _case(dice, with_chance):
    events = []

    def do(since, activity, **values):
        events.append((since + dice.uniform(0.1, 40) * dice.random() + 0.01, activity, values))
        return events[-1][0]

    amount, channel = dice.randint(1, 100) * 10, dice.choice(["web", "phone", "mail", "app"])
    score = None if dice.random() < 0.3 else dice.randint(1, 9)
    now = do(0, "Register", amount=amount, channel=channel, score=score, noise=dice.randint(1, 50))
    scanned, signed = do(now, "Scan"), do(now, "Sign")
    now = do(max(scanned, signed), "File")
    # Only the order of earlier events tells this choice.
    now = do(now, "Post" if scanned < signed else "Email")
    if amount > 500:
        now = do(now, "Quick check" if channel in ("web", "app") else "Full check")
    now = do(now, "Assign")
    beside = do(now, "Ask for score" if score is None else "Confirm score")
    for reviews in (1, 2, 3):
        approved = dice.random() < 0.45
        now = do(now, "Review", approved=approved)
        if approved or reviews == 3:
            break
        now = do(now, "Rework")
    now = do(max(now, beside), "Close")
    if with_chance:
        do(now, dice.choice(["Survey", "Archive"]))
    return events


# The true choices, each with its branches.
STRUCTURE = {
    "after File": {"Post", "Email"},
    "after Email or Post": {"Quick check", "Full check", "Assign"},
    "after Assign": {"Ask for score", "Confirm score"},
    "after Review": {"Rework", "Close"},
}
