"""The threads that work on a file's chunks finish them in order, however long each takes."""

import random
import time

import pytest
from textcleanse.formats.workers import in_order


def dawdle(rng):
    time.sleep(rng.choice([0, 0, 0.001, 0.004]))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("failing", [None, "read", "work", "finish"])
def test_chunks_are_finished_in_order_up_to_the_first_error(seed, failing):
    rng, finished, leads = random.Random(seed), [], []

    def step(name, item):
        dawdle(rng)
        if name == failing and item >= 30:
            raise OSError(item)
        return item

    def work(item):
        leads.append(item - len(finished))
        return step("work", item)

    def run():
        items = (step("read", item) for item in range(50))
        in_order(items, work, lambda item: finished.append(step("finish", item)))

    if failing:
        with pytest.raises(OSError, match=r"^30$"):
            run()
    else:
        run()
    assert finished == list(range(30 if failing else 50))
    # Memory holds only a few chunks.
    assert max(leads) < 25
