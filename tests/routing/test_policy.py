from hypothesis import given
from hypothesis import strategies as st

from bulkhead.routing.policy import Policy, Right, Ruling, Source, rule_on

ALLOW, ASK, DENY = Right.ALLOW, Right.ASK, Right.DENY

TOOLS = st.sampled_from(["a_read", "a_write", "ab_read", "b_read"])
RULES = st.dictionaries(
    TOOLS | st.sampled_from(["*", "a*", "a_*", "*_read"]), st.sampled_from(Right)
)


def test_a_rule_beats_the_patterns_that_cover_it():
    rules = {
        "*": DENY,
        "tracker_*": ALLOW,
        "*_pay": ASK,
        "tracker_wipe*": ASK,
        "tracker_wipe": DENY,
    }
    policy = Policy(Source.PROFILE, 3, rules)

    assert policy.ruling("tracker_wipe") == Ruling(DENY, Source.PROFILE, "tracker_wipe", 3)
    assert policy.ruling("tracker_wipe_all").right is ASK
    assert policy.ruling("Tracker_Lookup").right is ALLOW
    assert policy.ruling("tracker_pay").right is ASK  # Neither pattern covers the other.
    assert policy.ruling("mail_send").right is DENY


@given(TOOLS, RULES, RULES, RULES)
def test_the_right_is_the_narrowest_of_the_three(tool, granted, compartments, persons):
    profile = Policy(Source.PROFILE, 1, granted)
    limits = Policy(Source.COMPARTMENT, 1, compartments), Policy(Source.PERSON, 1, persons)
    rights = {ruling.right for each in (profile, *limits) if (ruling := each.ruling(tool))}

    ruling = rule_on(tool, DENY, profile, *limits)

    if profile.ruling(tool) is None or DENY in rights:
        assert ruling.right is DENY
    else:
        assert ruling.right is (ASK if ASK in rights else ALLOW)


@given(TOOLS, RULES)
def test_a_server_is_passed_over_only_if_none_of_its_tools_is_granted(tool, granted):
    profile = Policy(Source.PROFILE, 1, granted)

    if not profile.may_grant_under(tool.partition("_")[0] + "_"):
        assert rule_on(tool, DENY, profile).right is DENY
