"""The search of a text table's blocks for rows that sum up others. It reads no more than it must."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.totals import CHECKED, ENDING, LABELLED, Label, Rows, kind_of
from glmconsult.data.expressions.tree import backticked
from glmconsult.data.readers.blocks import Block, lines_of, read_columns
from glmconsult.data.stops import as_merged, as_missing, stop
from glmconsult.data.values.amounts import amount
from glmconsult.data.values.cells import Cells, as_numpy
from glmconsult.errors import WayOut

SEARCHED_COLUMNS = 30


@dataclass(frozen=True)
class SummarySearch:
    names: Sequence[str]
    numeric: Collection[int]
    decimal: str | None
    row_word: str

    def split(self, blocks: list[Block]) -> tuple[list[Block], list[int], list[Doubt]]:
        """The rows of data, the lines of the proved summaries, and doubts about rows that look like them."""
        everything = range(len(self.names))
        label_positions = [0, *[at for at in everything[1:] if at not in self.numeric][:2]]
        labels = self._labels(blocks, label_positions)
        positions = sorted({*everything[:SEARCHED_COLUMNS], *label_positions})
        if not blocks or not (labels or self._may_end_with_one(blocks[-1], positions)):
            return blocks, [], []
        # A label among many numbers would make them slow to read.
        slow = [at for _, at in labels.values() if at in self.numeric and len(blocks) > 1]
        proved, suspects = self._rows(blocks, sorted({*positions} - {*slow})).summaries(labels)
        lines = lines_of(blocks)
        kept = [rest for block in blocks if len((rest := block.without(lines[proved])).lines)]
        return (
            kept,
            lines[proved].tolist(),
            [self._doubt(kept, lines[row], labels[row][1]) for row in suspects],
        )

    def _labels(self, blocks: Sequence[Block], positions: Sequence[int]) -> dict[int, Label]:
        labels, start = dict[int, Label](), 0
        for block in blocks:
            for at, cells in block.columns(positions).items() if block.may_hold_totals else ():
                rows = pc.indices_nonzero(pc.match_substring_regex(cells, LABELLED, ignore_case=True))
                for row, text in zip(as_numpy(rows).tolist(), cells.take(rows).to_pylist(), strict=True):
                    if kind := kind_of(text):
                        labels.setdefault(start + row, (kind, at))
            start += len(block.lines)
        return labels

    def _may_end_with_one(self, last: Block, positions: Sequence[int]) -> bool:
        """Totals need no label."""
        return len(last.lines) < ENDING or self._rows([last], positions).stands_out(-1, slice(-ENDING, -1))

    def _numbers(self, cells: Cells) -> Floats:
        if cells.values is not None:
            return cells.values
        coded = cells.text()
        return np.array([amount(text.strip(), self.decimal) for text in coded.texts])[coded.codes]

    def _rows(self, blocks: Sequence[Block], positions: Sequence[int]) -> Rows:
        read = read_columns(blocks, positions, self.numeric if self.decimal else (), self.decimal or ".")
        columns = dict(zip(positions, read, strict=True))
        numbers = [self._numbers(cells) for at, cells in columns.items() if at in self.numeric]
        words = {at: cells.text() for at, cells in columns.items() if at not in self.numeric}
        return Rows(numbers, words, sum(len(block.lines) for block in blocks))

    def _doubt(self, blocks: Sequence[Block], line: int, position: int) -> Doubt:
        rows = lines_of(blocks) == line
        name, coded = self.names[position], read_columns(blocks, [position])[0].text()
        below = (coded.texts[code].strip() for code in coded.codes[rows.argmax() :][:CHECKED])
        labels, column = list(dict.fromkeys(takewhile(kind_of, below))), backticked(name)
        if position in self.numeric:
            ways = [
                WayOut("it is not data", [*as_missing(name, labels), "--where", f"{column} is not missing"])
            ]
        else:
            others = ", ".join(f'"{label}"' for label in labels)
            ways = [
                WayOut("it is not data", ["--where", f"{column} not in ({others})"]),
                WayOut("it is a row like the others", as_merged(name, {label: label for label in labels})),
            ]
        problem = f"{self.row_word.capitalize()} {line} is labelled {labels[0]!r}, but sums up no other rows."
        return Doubt(rows, stop(problem, ways), (name, labels[0]))
