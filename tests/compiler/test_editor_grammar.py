from caseloom.compiler.blocks import KINDS
from caseloom.compiler.checks.written_process import BRANCHES, STEPS
from caseloom.compiler.checks.written_table import LINES
from caseloom.grammar import GRAMMAR
from tests.engines.node import run_script


def test_the_editor_grammar_knows_every_word_of_the_language(spec_file):
    words = [*LINES, *STEPS, *BRANCHES["choose"]]
    lines = [*(f"{kind} name" for kind in KINDS), *words, 'x { miner: "# no" 20% `a b` $p } # yes']
    scopes = run_script(
        "highlight.mjs", GRAMMAR.with_name("loom.tmLanguage.json"), spec_file("\n".join(lines))
    )
    assert {scopes[kind] for kind in KINDS} == {"storage.type.loom"}
    assert {scopes[word] for word in words} == {"keyword.control.loom"}
    kinds = [scopes[each].partition(".")[0] for each in ("miner", "# no", "20%", "`a b`", "$p", "# yes")]
    assert kinds == ["support", "string", "constant", "variable", "variable", "comment"]
