"""How well each entity's words, name and file match a task."""

from __future__ import annotations

import math
import re
from typing import Final, NamedTuple
from zlib import crc32

import numpy as np

from waybook.context.corpus import Corpus, Floats
from waybook.memory import terms

_K1: Final = 2.0
_B: Final = 0.75
_NAME: Final = 3.0  # a word of the name counts as this many in the body
_OWNER: Final = 2.0
_PATH: Final = 4.0
_FIRST_LINE: Final = 2.0  # a task's first line says what it is; the rest says why
_MAX_TERMS: Final = 64
_IDENTIFIER: Final = re.compile(r"`[^`\n]+`|\w+(?:[_.]\w+|[a-z][A-Z]\w*|\(\))")


class TextScores(NamedTuple):
    """For each row. `named` is 1 where the task writes the entity's very name as code."""

    entity: Floats
    file: Floats
    named: Floats


def task_terms(task: str) -> dict[int, float]:
    """Each term's weight in the task."""
    first = terms.of_query(task.strip().partition("\n")[0])
    return {
        crc32(term.encode()): _FIRST_LINE if term in first else 1
        for term in terms.of_query(task)[:_MAX_TERMS]
    }


def _rarity(counts: Floats) -> float:
    having = int(np.count_nonzero(counts))
    return math.log(1 + (len(counts) - having + 0.5) / (having + 0.5))


def score(corpus: Corpus, task: str) -> TextScores:
    size, files = len(corpus.outlines), len(corpus.paths)
    entity, file, named = np.zeros(size), np.zeros(files), np.zeros(size)
    file_lengths = np.bincount(corpus.file_of, corpus.lengths, files)
    norms, file_norms = (1 - _B + _B * each / max(each.mean(), 1) for each in (corpus.lengths, file_lengths))
    wanted = task_terms(task)
    hits = corpus.hits(wanted)
    written = {word for code in _IDENTIFIER.findall(task) for word in re.findall(r"\w+", code)}
    for term, weight in wanted.items():
        in_path = np.zeros(files)
        in_path[corpus.files_with.get(term, [])] = _PATH
        counts, in_file = in_path[corpus.file_of], in_path * _NAME
        if term in hits:
            rows, found, where = hits[term]
            counts[rows] += found / norms[rows] + np.array([0, _OWNER, _NAME])[where]
            in_file += np.bincount(corpus.file_of[rows], found, files) / file_norms
        entity += weight * _rarity(counts) * counts / (counts + _K1)
        file += weight * _rarity(in_file) * in_file / (in_file + _K1)
    for name in written:
        if namesakes := corpus.named.get(name):
            named[namesakes] = 1 / math.sqrt(len(namesakes))
    return TextScores(entity, file[corpus.file_of], named)
