"""Many small sets of numbers in two flat arrays, and the compiled operations on them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..compiled import cached, inner

Ints = NDArray[np.int64]
# Unsigned, because compiled code then indexes with them without a test for a negative one.
Items = NDArray[np.uint32]
Array = TypeVar("Array", bound=Ints | Items)

# Compiled code passes this in place of a literal 0, for which numba would compile the callee once more.
ZERO: Any = np.int64(0)
# Compiled code turns an item into this before it reckons with it.
signed = cast(Callable[[Any], int], np.int64)


def offsets_of(lengths: Ints | NDArray[np.bool_]) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def totals(values: Ints, offsets: Ints) -> Ints:
    return np.diff(offsets_of(values)[offsets])


def equal_groups(keys: Ints) -> tuple[Ints, Ints]:
    """The place of one key from each group of equal ones, and each key's group."""
    distinct, groups = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[groups] = np.arange(len(keys))
    return examples, groups


class Sets(NamedTuple):
    """Set `i` is `items[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    items: Items

    @staticmethod
    def of(sets: Sequence[Sequence[int]]) -> "Sets":
        lengths = np.fromiter(map(len, sets), np.int64, len(sets))
        return Sets(offsets_of(lengths), np.fromiter(chain.from_iterable(sets), np.uint32))

    @staticmethod
    def joined(sets: Iterable[Items]) -> "Sets":
        parts = list(sets)
        lengths = np.fromiter(map(len, parts), np.int64, len(parts))
        return Sets(offsets_of(lengths), np.concatenate([np.zeros(0, np.uint32), *parts]))

    @staticmethod
    def grouped(owners: Ints, items: Ints | Items, count: int) -> "Sets":
        order = np.argsort(owners, kind="stable")
        return Sets(offsets_of(np.bincount(owners, minlength=count)), items[order].astype(np.uint32))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(self.size), self.lengths)

    def at(self, number: int) -> Items:
        return self.items[self.offsets[number] : self.offsets[number + 1]]

    def take(self, numbers: Ints | Items) -> "Sets":
        return _taken(self, numbers.astype(np.int64))

    def renumbered(self, order: Ints) -> "Sets":
        """Each item becomes its place in `order`, and each set is sorted."""
        places = np.zeros(order.max(initial=0) + 1, np.int64)
        places[order] = np.arange(len(order))
        return self.mapped(places)

    def mapped(self, numbers: Ints) -> "Sets":
        """Each item becomes its entry in `numbers`, and each set is sorted."""
        return Sets(self.offsets, np.sort(self.owners << 32 | numbers[self.items]).astype(np.uint32))

    def compacted(self) -> tuple[Ints, "Sets"]:
        """The items in use, and the sets with each item's place among those."""
        is_used = np.bincount(self.items) > 0
        places = (np.cumsum(is_used) - 1).astype(np.uint32)
        return np.flatnonzero(is_used), Sets(self.offsets, places[self.items])

    def where(self, is_kept: NDArray[np.bool_]) -> "Sets":
        """`is_kept` runs along `items`."""
        return Sets(offsets_of(is_kept)[self.offsets], self.items[is_kept])

    def distinct(self) -> tuple["Sets", Ints]:
        """One of each group of equal sets, and each set's place among those."""
        examples, places = equal_groups(self.sums(scrambled(np.arange(self.items.max(initial=0) + 1))))
        return self.take(examples), places

    def texts(self, words: list[str], separator: str) -> list[str]:
        """For each set, its items' words, joined."""
        said: list[str] = np.array(words, object)[self.items].tolist()
        return [separator.join(said[first:last]) for first, last in pairwise(self.offsets.tolist())]

    def sums(self, values: Ints) -> Ints:
        return totals(values[self.items], self.offsets)

    def tuples(self) -> list[tuple[int, ...]]:
        items = tuple(self.items.tolist())
        return [items[first:last] for first, last in pairwise(self.offsets.tolist())]


def scrambled(numbers: Any) -> Any:
    """A set's key is the sum of these over its items. It is the finaliser of SplitMix64, on signed words."""
    numbers = (numbers + 1) * -0x61C8864680B583EB
    numbers = (numbers ^ (numbers >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    numbers = (numbers ^ (numbers >> 27 & 0x1FFFFFFFFF)) * -0x6B2FB644ECCEEE15
    return numbers ^ (numbers >> 31 & 0x1FFFFFFFF)


scramble = inner(scrambled)


@inner
def zeros(count: int) -> Ints:
    return np.zeros(count, np.int64)


@inner
def blank(count: int) -> Items:
    return np.empty(count, np.uint32)


@inner
def roomy(array: Array, used: int, wanted: int) -> Array:
    """The array if it can hold `wanted` items, or else a larger one that starts with the `used` ones."""
    if wanted <= len(array):
        return array
    larger: Any = np.empty(2 * wanted, array.dtype)
    for at in range(used):
        larger[at] = array[at]
    return larger


@cached
def _taken(sets: Sets, numbers: Ints) -> Sets:
    offsets = zeros(len(numbers) + 1)
    for place in range(len(numbers)):
        offsets[place + 1] = offsets[place] + sets.offsets[numbers[place] + 1] - sets.offsets[numbers[place]]
    items = blank(offsets[-1])
    for place in range(len(numbers)):
        for at in range(offsets[place + 1] - offsets[place]):
            items[offsets[place] + at] = sets.items[sets.offsets[numbers[place]] + at]
    return Sets(offsets, items)


@cached
def transposed(sets: Sets, count: int) -> Sets:
    """For each of `count` items, the sets that hold it."""
    offsets, items = zeros(count + 2), blank(len(sets.items))
    for item in sets.items:
        offsets[item + 2] += 1
    for at in range(count):
        offsets[at + 2] += offsets[at + 1]
    for number in range(len(sets.offsets) - 1):
        for at in range(sets.offsets[number], sets.offsets[number + 1]):
            slot = sets.items[at] + 1
            items[offsets[slot]] = number
            offsets[slot] += 1
    return Sets(offsets[: count + 1], items)


@cached
def maximal(sets: Sets, order: Ints, count: int) -> tuple[Ints, int]:
    """The sets that lie within no other, and the steps taken. `order` has each before its subsets.

    Sixty-four sets are kept at a time, as a word for each item, and all the rest are sieved through them.
    """
    order, kept, left, steps = order.copy(), 0, len(order), 0
    while kept < left:
        holders, first, last, left = zeros(count), kept, left, kept
        for place in range(first, last):
            number, around = order[place], -1
            for at in range(sets.offsets[number], sets.offsets[number + 1]):
                around &= holders[sets.items[at]]
                steps += 1
                if around == 0:
                    break
            if around == 0:
                order[left] = number
                left += 1
                if kept < first + 64:
                    for at in range(sets.offsets[number], sets.offsets[number + 1]):
                        holders[sets.items[at]] |= 1 << (kept - first)
                    kept += 1
    return order[:kept], steps


@cached
def intersections(choices: Sets, sets: Sets, count: int) -> Sets:
    """For each choice of sets, the items that are in all of them. An empty choice has all `count` items."""
    offsets, items = zeros(len(choices.offsets)), blank(ZERO)
    for number in range(len(choices.offsets) - 1):
        chosen = choices.items[choices.offsets[number] : choices.offsets[number + 1]]
        first, start, length = offsets[number], -1, count
        for each in chosen:
            if sets.offsets[each + 1] - sets.offsets[each] < length:
                start, length = sets.offsets[each], sets.offsets[each + 1] - sets.offsets[each]
        items = roomy(items, first, first + length)
        for at in range(length):
            items[first + at] = at if start < 0 else sets.items[start + at]
        for each in chosen:
            low, high, kept = sets.offsets[each], sets.offsets[each + 1], 0
            for at in range(first, first + length):
                stride = 1
                while low < high and sets.items[low] < items[at]:
                    stride = 2 * stride if low + stride < high and sets.items[low + stride] < items[at] else 0
                    low, stride = low + stride // 2 + 1, max(stride, 1)
                if low < high and sets.items[low] == items[at]:
                    items[first + kept] = items[at]
                    kept += 1
            length = kept
        offsets[number + 1] = first + length
    return Sets(offsets, items[: offsets[-1]])
