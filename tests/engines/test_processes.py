"""Each engine deploys the exports unedited, and takes the routes that our evaluator takes."""

import json
import os
import shutil

import pytest

from tests.builds import MINED, REAL, mined
from tests.engines.playing import ENGINES, play, recorded_decisions, scripts_of

SCRIPTS = int(os.environ.get("ENGINE_SCRIPTS", 250))


@pytest.mark.parametrize("target", ENGINES)
@pytest.mark.parametrize("log", MINED)
def test_engine_follows_the_scripts(log, target, engines):
    assert play(engines(target), mined(log).out / "routing", target, SCRIPTS if log in REAL else 120) >= 120


@pytest.mark.parametrize("log", MINED)
def test_dmn_engines_agree_on_every_recorded_decision(log, engines):
    folder = mined(log).out / "routing"
    decisions = recorded_decisions(folder)
    assert decisions
    for engine in (engines("dmn"), engines("camunda8").java):
        engine.load(folder / "dmn/decisions.dmn")
        for each in decisions:
            result = engine.decide(each["decision"], each["inputs"])
            assert (result["next"], result["automated"]) == (each["next"], each["automated"]), each


@pytest.mark.parametrize("log", ["planted", "derived"])
def test_planted_scripts_need_no_person_and_cover_the_hard_parts(log):
    folder = mined(log).out / "routing"
    routes = [[step["name"] for step in script["steps"]] for script in scripts_of(folder)]
    assert not any(name.startswith("Choose") for route in routes for name in route)
    assert {tuple(route[1:3]) for route in routes if len(route) > 2} == {("Scan", "Sign"), ("Sign", "Scan")}
    assert any(route.count("Review") == 3 for route in routes)
    sources = {each["source"] for each in json.loads((folder / "spiff/variables.json").read_text()).values()}
    assert sources >= {"count", "prefix", "derived" if log == "derived" else "attribute"}


@pytest.mark.parametrize("target", ENGINES)
def test_a_wrong_export_is_noticed(target, engines, tmp_path):
    folder = shutil.copytree(mined("planted").out / "routing", tmp_path / "routing")
    (table,) = (path for path in (folder / target).glob("*.dmn") if " 500" in path.read_text())
    table.write_text(table.read_text().replace(" 500", " 600"))
    with pytest.raises(AssertionError, match=r"case \d+ after"):
        play(engines(target), folder, target)


def _waiting_for_a_person(engine, target):
    """A case of the repair log, waiting at the choice of repair, and the table's advice there."""
    folder = mined("repair").out / "routing"
    engine.deploy(str(folder / target))
    for script in scripts_of(folder):
        instance = engine.start("routing", script["start"]["variables"])
        engine.open(instance)
        for step in script["steps"]:
            engine.complete(instance, step["complete"], step["variables"])
            engine.open(instance)
            for each in step["decisions"]:
                if not each["automated"] and each["next"].startswith("Repair"):
                    return instance, each["decision"].replace("routing_", "ask_"), each["next"]
    raise AssertionError("no script asks a person")


BRANCHES = ["Repair (Complex)", "Repair (Simple)"]


def test_camunda7_form_lists_the_branches_with_the_advice_selected(engines):
    instance, task, advice = _waiting_for_a_person(engines("camunda7"), "camunda7")
    shown = engines("camunda7").form(instance, task)
    answer = json.loads(shown["form"])["components"][0]
    assert [each["value"] for each in answer["values"]] == BRANCHES
    assert shown["values"][answer["key"]] == advice


def test_flowable_form_lists_the_branches_with_the_advice_selected(engines):
    instance, task, advice = _waiting_for_a_person(engines("flowable"), "flowable")
    ((value, options),) = engines("flowable").form(instance, task).values()
    assert (value, list(options)) == (advice, BRANCHES)


def test_spiff_form_lists_the_branches_beside_the_advice(engines):
    instance, task, advice = _waiting_for_a_person(engines("spiff"), "spiff")
    shown = engines("spiff").form(instance, task)
    assert [option.id for option in shown["fields"][0].options] == BRANCHES
    assert shown["values"]["next"] == advice


@pytest.mark.parametrize("target", ["camunda7", "flowable"])
def test_a_running_case_keeps_the_tables_that_it_was_deployed_with(target, engines, tmp_path):
    engine, folder = engines(target), mined("planted").out / "routing"
    script = next(each for each in scripts_of(folder) if each["steps"][0]["variables"]["amount"] == 550)
    engine.deploy(str(folder / target))
    instance = engine.start("routing", {})
    engine.open(instance)
    for table in shutil.copytree(folder / target, tmp_path / "later").glob("*.dmn"):
        table.write_text(table.read_text().replace(" 500", " 600"))
    engine.deploy(str(tmp_path / "later"))
    for step in script["steps"]:
        engine.complete(instance, step["complete"], step["variables"])
        assert sorted(engine.open(instance)) == step["open"]


def test_flowable_shows_advice_that_looks_like_an_expression_as_text(engines, build_spec, tmp_path):
    rows = [f"{case},{each}" for case in range(100) for each in ("A", "${1+1}" if case % 3 else "a\\b${")]
    (tmp_path / "log.csv").write_text("\n".join(["case,activity", *rows]))
    spec = 'log l from "log.csv" { time: none }\nprocess p from l\ndecisions r from p\nexport r to flowable'
    folder, engine = build_spec(spec).out / "r", engines("flowable")
    assert play(engine, folder, "flowable") == 20
    instance = engine.start("r", {})
    engine.complete(instance, *engine.open(instance), {})
    assert (
        engine.description(instance, *engine.open(instance)).replace("\u2060", "")
        == "The table advises: ${1+1}"
    )
