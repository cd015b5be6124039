import numpy as np
from threadpoolctl import threadpool_info

from report.kits.stats import Block
from report.modeling.threads import in_parallel


def blocks(made):
    for number in range(50):
        made.append(number)
        yield Block(np.zeros((1, 1)), np.array([number]))


def test_results_keep_their_order_and_the_pass_stays_only_a_little_ahead():
    made = []
    for expected, found in enumerate(in_parallel(lambda block: block.y[0], blocks(made))):
        assert found == expected
        assert len(made) <= expected + 10


def test_overlapping_passes_give_blas_its_threads_back():
    before = threadpool_info()
    pairs = list(zip(in_parallel(id, blocks([])), in_parallel(id, blocks([])), strict=True))
    assert len(pairs) == 50
    assert threadpool_info() == before
