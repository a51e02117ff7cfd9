import random

import pytest

from waybook.resolve.memo import MAX_DEPTH, Memo, TooDeep


class Walker:
    """Answers depend on where a cycle was entered, as inferred types do."""

    def __init__(self, edges):
        self.edges = edges
        self.memo = Memo()
        self.computed = 0

    def ask(self, node):
        return self.memo.get(self._size, node)

    def _size(self, node):
        self.computed += 1
        self.memo.note(f"node {node}")
        return 1 + sum(self.ask(other) or 0 for other in self.edges.get(node, ()))


@pytest.mark.parametrize("seed", range(200))
def test_answers_and_reads_do_not_depend_on_what_was_asked_before(seed):
    rng = random.Random(seed)
    edges = {node: rng.sample(range(8), rng.randint(0, 3)) for node in range(8)}
    shared = Walker(edges)
    for node in rng.sample(range(8), 8):
        fresh = Walker(edges)
        assert (shared.ask(node), shared.memo.take_reads()) == (fresh.ask(node), fresh.memo.take_reads())


def test_a_cached_answer_reports_what_it_read():
    walker = Walker({0: [1], 1: [2]})
    walker.ask(0)
    walker.memo.take_reads()
    assert walker.ask(1) == 2
    assert walker.computed == 3
    assert walker.memo.take_reads() == {"node 1", "node 2"}


def test_the_depth_budget_holds_whatever_is_cached():
    walker = Walker({node: [node + 1] for node in range(MAX_DEPTH + 10)})
    assert walker.ask(20) == MAX_DEPTH - 9
    with pytest.raises(TooDeep):
        walker.ask(0)
