"""Process trees: block-structured models, and the nets that they stand for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .drafts import Draft
from .nets import Net

Operator = Literal["sequence", "choice", "parallel", "loop"]


@dataclass(frozen=True)
class Block:
    """A loop has two children: its body, and what leads back to the body."""

    operator: Operator
    children: tuple[Tree, ...]


# Text is an activity, and None is a silent step.
Tree = Block | str | None


def block(operator: Operator, *children: Tree) -> Tree:
    """A block in normal form: nested blocks of its own kind are spliced in, and idle steps dropped."""
    if operator == "loop":
        return _loop(children[0], block("choice", *children[1:]))
    flat = [
        part
        for child in children
        for part in (child.children if _is(child, operator) and isinstance(child, Block) else (child,))
    ]
    busy = [child for child in flat if child is not None]
    needs_skip = operator == "choice" and len(busy) < len(flat) and not any(map(can_skip, busy))
    kept = (*busy, None) if needs_skip else tuple(busy)
    return Block(operator, kept) if len(kept) > 1 else next(iter(kept), None)


def can_skip(tree: Tree) -> bool:
    if not isinstance(tree, Block):
        return tree is None
    if tree.operator == "loop":
        return can_skip(tree.children[0])
    return (any if tree.operator == "choice" else all)(map(can_skip, tree.children))


def _is(tree: Tree, operator: Operator) -> bool:
    return isinstance(tree, Block) and tree.operator == operator


def _loop(body: Tree, redo: Tree) -> Tree:
    """Engines refuse a loop that can turn with no activity, so it is rewritten if the traces allow."""
    if can_skip(body) and can_skip(redo):
        parts = [*_repeatable(body), *_repeatable(redo)]
        if not any(map(can_skip, parts)):
            return block("choice", Block("loop", (block("choice", *parts), None)), None) if parts else None
    return Block("loop", (body, redo))


def _repeatable(tree: Tree) -> list[Tree]:
    """Parts which, repeated in any order, give what repeating the tree gives."""
    if tree is None:
        return []
    if not isinstance(tree, Block):
        return [tree]
    if tree.operator == "loop" and tree.children[1] is None:
        return _repeatable(tree.children[0])
    parts = [part for child in tree.children for part in _repeatable(child)]
    each_alone = tree.operator == "choice" or all(map(can_skip, tree.children))
    interleaves = tree.operator == "parallel" and not all(isinstance(part, str) for part in parts)
    return parts if each_alone and not interleaves else [tree]


def net_of(tree: Tree) -> Net:
    draft = Draft()
    _draw(tree, draft, "source", "sink")
    return draft.simplify().net()


def _draw(tree: Tree, draft: Draft, before: str, after: str) -> None:
    if not isinstance(tree, Block):
        draft.add(tree, [before], [after])
    elif tree.operator == "choice":
        for child in tree.children:
            _draw(child, draft, before, after)
    elif tree.operator == "sequence":
        places = [before, *(draft.place() for _ in tree.children[1:]), after]
        for position, child in enumerate(tree.children):
            _draw(child, draft, places[position], places[position + 1])
    else:
        pairs = [
            (draft.place(), draft.place()) for _ in tree.children[: 1 if tree.operator == "loop" else None]
        ]
        draft.add(None, [before], [first for first, _ in pairs])
        for child, ends in zip(
            tree.children, [pairs[0], pairs[0][::-1]] if tree.operator == "loop" else pairs, strict=True
        ):
            _draw(child, draft, *ends)
        draft.add(None, [last for _, last in pairs], [after])
