import pytest

from bulkhead.gateway.features.knowledge.citations import check_citations


@pytest.mark.parametrize(
    ("answer", "shown", "cited"),
    [
        ("Two years [1] [77].", "Two years [1].", [1]),
        ("Two years [77][2].", "Two years [2].", [2]),
        ("Both [1, 2; 9] agree[8].", "Both [1][2] agree.", [1, 2]),
        ("All of them [1-3]", "All of them [1][2]", [1, 2]),
        ("保証は二年です【2】。", "保証は二年です[2]。", [2]),
        ("A footnote[^1]", "A footnote[1]", [1]),
    ],
)
def test_only_numbers_that_were_given_are_kept(answer, shown, cited):
    assert check_citations(answer, {1, 2}) == (shown, cited)


@pytest.mark.parametrize(
    "answer",
    [
        "Use `rows[1]` or ``a`[7]``.",
        "```python\nrows[1] = rows[7]\n```",
        "~~~\nnever closed [1]",
        "See [1](https://example.com), from [2024], and items[0].",
    ],
)
def test_code_and_links_cite_nothing_and_are_left_alone(answer):
    assert check_citations(answer, {1, 2}) == (answer, [])
