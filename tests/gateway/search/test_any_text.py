"""Any text is a valid query, in any script."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bulkhead.gateway.db.search_index.terms import TermPacker, code_of, terms_of
from bulkhead.gateway.services.search.query import Query


async def test_f13b_a_chinese_word_is_found_inside_a_sentence(room):
    room.say("我们周五提交预算报告")
    room.say("这个算法很快")

    assert await room.find("预算") == ["我们周五提交预算报告"]
    assert await room.find("预算报告什么时候提交？", automatic=True) == ["我们周五提交预算报告"]


async def test_every_script_is_searched(room):
    texts = {
        "猫": "我的猫叫咪咪",
        "サーバー": "明日ｻｰﾊﾞｰを再起動します",
        "예산": "금요일에 예산을 제출합니다",
        "งบประมาณ": "เราจะส่งงบประมาณวันศุกร์",
        "бюджет": "Мы говорили о бюджете",
        "ΠΡΟΫΠΟΛΟΓΙΣΜΟΣ": "για τον προϋπολογισμό",
        "ميزانية": "ناقشنا المِيزانية",
        "תקציב": "תַּקְצִיב חדש",
        "बजट": "नया बजट आया",
        "equipe": "C’est l’équipe",
        "STRASSE": "in der Straße",
        "kubernetes": "升级Kubernetes集群",
        "4471": "ticket OPS-4471",
    }
    for text in texts.values():
        room.say(text)

    assert {query: await room.find(query) for query in texts} == {
        query: [text] for query, text in texts.items()
    }


async def test_operators_and_unstorable_characters_are_plain_text(room):
    room.say("the invoice\x00number \ud83d is 7")
    noises = ['" (*:', "' OR 1=1 --", "%_\\", "NOT AND", "\x00", "\udfff", ":term %(most)s"]

    for noise in noises:
        assert len(await room.find(f"invoice {noise}")) == 1
    for empty in ("", "  ", "*", "%", "\x00", "the"):
        assert await room.find(empty) == []


async def test_a_very_long_query_is_cut_to_its_ends(room):
    room.say("the zeppelin landed")
    room.say("x" * 50_000)
    pasted = " ".join(f"word{number}" for number in range(200_000)) + " which zeppelin?"

    assert await room.find(pasted) == ["the zeppelin landed"]
    assert len(Query.parse(pasted, automatic=False).terms) == 48
    assert await room.find("x" * 50_000) == ["x" * 50_000]


@pytest.mark.parametrize("automatic", [False, True])
@settings(max_examples=200)
@given(text=st.text(st.characters(), max_size=40))
def test_a_text_holds_every_term_that_it_asks_for(text, automatic):
    terms = terms_of(text)

    assert set(Query.parse(text, automatic=automatic).terms) <= set(terms)
    assert all(term.encode() and "\x00" not in term for term in terms)


@settings(max_examples=200)
@given(text=st.text(st.characters() | st.sampled_from("thes 's-.’"), max_size=40))
def test_the_index_holds_the_codes_of_a_texts_terms(text):
    codes = [code for (code,) in struct.iter_unpack("<I", TermPacker().pack(text))]

    assert codes == [code_of(term) for term in terms_of(text)]
