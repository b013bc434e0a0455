import numpy as np
import pytest

from termloom_services.results.tagged import Tagged, compete

RIVALS = [{"a"}, {"b"}, {"c"}]


def tagged(*mentions):
    """Each is (start, end, confidence), and then its member's number if it has one."""
    rows = np.array([(*one, -1)[:4] for one in mentions]).reshape(-1, 4)
    start, end, _, member = rows.T.astype(np.int32)
    return Tagged(member, start, end, start, end, rows[:, 2].astype(np.float32))


def starts(found):
    return [one.start.tolist() for one in found]


@pytest.mark.parametrize(
    ("one", "other", "winners"),
    [
        ((0, 2, 0.9), (1, 3, 0.6), [[0], []]),
        ((0, 2, 0.9), (2, 3, 0.6), [[0], [2]]),
        ((0, 2, 0.9), (1, 2, 0.5, 0), [[], [1]]),  # A member is not lost to a guess,
        ((0, 2, 0.9), (1, 2, 0.2, 0), [[0], []]),  # unless it is none in this context.
        ((0, 2, 0.9, 0), (1, 2, 0.9, 0), [[0], []]),
        ((0, 2, 0.99, 0), (1, 2, 1), [[], [1]]),
        ((0, 2, 1), (1, 2, 1), [[0], [1]]),
    ],
)
def test_the_stronger_of_two_rivals_mentions_stays(one, other, winners):
    assert starts(compete([tagged(one), tagged(other)], RIVALS)) == winners
    assert starts(compete([tagged(other), tagged(one)], RIVALS)) == winners[::-1]


def test_kin_do_not_compete():
    found = [tagged((0, 1, 0.9)), tagged((0, 1, 0.6)), tagged((0, 1, 0.5)), tagged()]
    keys = [{"cocaine", "heroin"}, {"heroin", "opium"}, {"van"}, set()]
    assert starts(compete(found, keys)) == [[0], [0], [], []]
    assert starts(compete([tagged(), tagged()], RIVALS)) == [[], []]


def test_a_mention_that_has_lost_takes_nothing_from_a_third():
    found = [tagged((0, 2, 0.9), (3, 5, 0.7)), tagged((1, 4, 0.8), (4, 6, 0.6))]
    assert starts(compete(found, RIVALS)) == [[0, 3], []]


def test_a_mention_passes_the_confidence_that_it_shows():
    found = tagged((0, 1, 0.7), (1, 2, 0.39))
    assert starts([found.at_least(0.7), found.at_least(None), found.at_least(0)]) == [[0], [0], [0, 1]]
