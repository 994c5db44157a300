"""Words too common to tell one text from another. A change here needs `bulkhead reindex`."""

# "May", "US" and "IT" double as names, but "may", "us" and "it" are far commoner.
_ENGLISH = """
    a an the this that these those some any each every all both either neither such other
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being do does did doing done have has had having
    can cannot could may might must shall should will would
    and or but nor so if then than because as while though although whether
    of in on at to for from by with without about into onto over under up down out off
    through during before after between against again
    no not only just also too very there here now more most much many
    i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd he'll he'd she'll she'd
    they're they've they'll they'd it'll isn't aren't wasn't weren't don't doesn't didn't
    haven't hasn't hadn't can't couldn't won't wouldn't shouldn't
"""
_CHINESE = (
    "的 了 是 在 我 你 他 她 它 们 們 这 這 那 吗 嗎 呢 吧 啊 和 也 都 就 不 有 个 個 什 么 麼"
)

STOP_WORDS = frozenset(_ENGLISH.split() + _CHINESE.split())
