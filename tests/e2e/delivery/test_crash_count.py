"""The crash benchmark's count sees each fault that it is there to find."""

import pytest

from benchmarks.crashes_count import Question, count

QUESTIONS = [Question(1, 0), Question(2, 1), Question(3, 0)]
ONE, TWO, THREE = (question.answer for question in QUESTIONS)
START, END = TWO.split("\n\n")


@pytest.mark.parametrize(
    ("posts", "faults"),
    [
        ([ONE, START, END, THREE], {}),
        ([ONE, THREE], {"lost": 1}),
        ([ONE, START, THREE], {"lost": 1}),
        ([ONE, START, TWO, THREE], {"doubled": 1}),
        ([ONE, THREE, TWO], {"out of order": 1}),
        ([ONE, END, START, THREE], {"out of order": 1}),
        ([ONE, "Sorry.", THREE], {"notice": 1}),
        (["Sorry.", ONE, THREE], {"lost": 1, "stray": 1}),
        ([ONE, TWO, "…", THREE, Question(4, 0).answer], {"stray": 2}),
    ],
)
def test_the_count(posts, faults):
    tally = +count(QUESTIONS, posts)
    del tally["answered"]

    assert tally == faults
