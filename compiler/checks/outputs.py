"""Resolves `expect` and `export` lines."""

from ...runtimes.errors import ExportError
from ...runtimes.models.expressions import Column, Expression, Scope, Type, columns_of
from ...runtimes.wording import nearest, suggest
from ..blocks.form import Form
from ..diagnostics import Code, Diagnostic, SpecError, error
from ..ir import Expectation, Export
from ..runtime_errors import diagnose
from ..syntax import tree
from .blocks import Blocks
from .expressions import lower_expression
from .failures import Failures


def resolve_expectations(
    statements: list[tree.Node], blocks: Blocks, found: list[Diagnostic]
) -> tuple[Expectation, ...]:
    failures = Failures(found)
    types: dict[str, Type] = {}

    def metric(node: tree.Metric) -> Expression:
        block, name = node.block.value, node.metric.value
        with failures:
            blocks.find(node.block)
            if form := blocks.forms.get(block):
                types[f"{block}.{name}"] = _metric_type(node, form, blocks)
        return Column(column=f"{block}.{name}")

    expectations: list[Expectation] = []
    for line in (each for each in statements if isinstance(each, tree.Expect)):
        with failures:
            condition = lower_expression(line.condition, Scope("metrics", "boolean"), [], metric, types)
            if not columns_of(condition):
                raise error(Code.UNKNOWN_METRIC, line.condition.span, "this `expect` looks at no metric")
            expectations.append(Expectation(text=line.text, condition=condition, span=line.condition.span))
    return tuple(expectations)


def _metric_type(node: tree.Metric, form: Form, blocks: Blocks) -> Type:
    block, name = blocks.sound.get(node.block.value), node.metric.value
    # A block with errors has no options to tell its metrics by, so only a near miss is reported.
    names = form.metrics.names(block.options) if block else list(form.metrics.model_fields)
    declared = form.metrics.model_fields.get(name)
    if name not in names:
        hint = "ask for it in `compare`" if declared else suggest(name, names)
        if block or (not declared and nearest(name, names)):
            raise error(
                Code.UNKNOWN_METRIC, node.metric.span, f"`{node.block.value}` has no metric `{name}`", hint
            )
    return "boolean" if declared and declared.annotation is bool else "number"


def resolve_exports(
    statements: list[tree.Node], blocks: Blocks, found: list[Diagnostic]
) -> tuple[Export, ...]:
    exports: dict[tuple[str, str], Export] = {}
    failures = Failures(found)
    for line in (each for each in statements if isinstance(each, tree.Export)):
        name = line.block.value
        with failures:
            written = blocks.find(line.block)
            for target in line.targets if name in blocks.forms else ():
                with failures:
                    _require_target(written, target, blocks)
                    exports.setdefault(
                        (name, target.value), Export(block=name, target=target.value, span=target.span)
                    )
    return tuple(exports.values())


def _require_target(written: tree.Block, target: tree.Name, blocks: Blocks) -> None:
    name = written.name.value
    targets = blocks.forms[name].targets
    if target.value not in targets:
        message = f"the {written.kind.value} `{name}` cannot be exported to `{target.value}`"
        raise error(
            Code.UNKNOWN_TARGET, target.span, message, suggest(target.value, targets) or "it has no targets"
        )
    if (require := targets[target.value].require) and name in blocks.sound:
        try:
            require(blocks.sound[name].options)
        except ExportError as failure:
            raise SpecError(diagnose(failure, target.span)) from None
