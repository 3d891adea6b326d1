"""Plays `cases.json` in an engine, and holds what happens against what it says."""

import json

ENGINES = ("camunda7", "camunda8", "flowable", "spiff")


def scripts_of(block_folder):
    return json.loads((block_folder / "cases.json").read_text(encoding="utf-8"))["cases"]


def play(engine, block_folder, target, most=500):
    """Gives the number of scripts played."""
    engine.deploy(str(block_folder / target))
    scripts = scripts_of(block_folder)[:most]
    for script in scripts:
        instance = engine.start(block_folder.name, script["start"]["variables"])
        waiting = engine.open(instance)
        assert sorted(waiting) == script["start"]["open"], f"case {script['case']} at its start"
        for step in script["steps"]:
            assert waiting[step["complete"]].replace("\u2060", "") == step["name"]
            engine.complete(instance, step["complete"], step["variables"])
            waiting = engine.open(instance)
            assert sorted(waiting) == step["open"], f"case {script['case']} after {step['name']}"
        assert engine.over(instance) == script["ends"]
    return len(scripts)


def recorded_decisions(block_folder):
    """Each distinct evaluation of a table in the scripts."""
    steps = (step for script in scripts_of(block_folder) for step in (script["start"], *script["steps"]))
    return list({repr(each): each for step in steps for each in step["decisions"]}.values())
