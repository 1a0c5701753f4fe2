from itertools import combinations

import judge_data


def test_the_parts_of_the_judges_data_share_no_sentence():
    parts = judge_data.own_parts()
    assert all(len(part.pairs) > 500 for part in parts.values())
    for one, other in combinations(parts.values(), 2):
        assert not one.sentences() & other.sentences()


def test_at_least_half_of_the_training_pairs_are_negatives():
    pairs = judge_data.own_parts()["train"].pairs
    assert 0.3 < sum(pair.replaces for pair in pairs) / len(pairs) <= 0.5
