"""Recall at 10 on LoCoMo, through the real search.

docs/contributing/performance.md explains the figures.

python benchmarks/recall.py PATH/TO/locomo10.json [--embeddings local]
"""

import argparse
import asyncio
import json
import math
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from search_setup import new_scope, new_session
from Stemmer import Stemmer

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.installed import SEARCH_SOURCES
from bulkhead.gateway.services.search import Search, open_embedder

TOP = 10
ANSWERABLE_CATEGORIES = (1, 2, 3, 4)
METHOD = """\
Counted: questions of categories 1 to 4 that list evidence. Category 5 is adversarial, and left out.
Recall at 10: the share of a question's evidence among the first ten hits, averaged."""


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    speaker: str
    text: str
    said_at: datetime


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]

    def recall(self, found: list[str]) -> float:
        return len(self.evidence.intersection(found[:TOP])) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn]
    questions: list[Question]


def read_conversation(sample: dict, *, captions: bool) -> Conversation:
    talk = sample["conversation"]
    turns = []
    for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        when = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")  # noqa: DTZ007
        for turn in talk[session]:
            text = turn["text"]
            if captions and "blip_caption" in turn:
                text += f" ({turn['blip_caption']})"
            said_at = when.replace(tzinfo=UTC)
            turns.append(Turn(turn["dia_id"], session, turn["speaker"], text, said_at))
    questions = [
        # A few list several ids in one string.
        Question(qa["question"], frozenset(re.split(r"[;\s]+", " ".join(qa["evidence"]))))
        for qa in sample["qa"]
        if qa["category"] in ANSWERABLE_CATEGORIES and qa["evidence"]
    ]
    return Conversation(turns, questions)


def plain_bm25(conversation: Conversation) -> list[float]:
    """The baseline: textbook BM25 over stemmed "speaker: text", with nothing else."""
    k1, b = 1.2, 0.75
    stemmer = Stemmer("english")

    def stems(text: str) -> list[str]:
        return stemmer.stemWords(re.findall(r"\w+", text.lower()))

    texts = {turn.id: Counter(stems(f"{turn.speaker}: {turn.text}")) for turn in conversation.turns}
    mean_length = fmean(counts.total() for counts in texts.values())
    holding = Counter(term for counts in texts.values() for term in counts)

    def score(counts: Counter, terms: set[str]) -> float:
        damping = k1 * (1 - b + b * counts.total() / mean_length)
        return math.fsum(
            math.log((len(texts) + 1) / (holding[term] + 0.5))
            * (counts[term] * (k1 + 1) / (counts[term] + damping))
            for term in terms & counts.keys()
        )

    recalls = []
    for question in conversation.questions:
        terms = set(stems(question.text))
        scores = {turn: score(counts, terms) for turn, counts in texts.items()}
        recalls.append(question.recall(sorted(scores, key=scores.get, reverse=True)))
    return recalls


def store(db: Database, conversation: Conversation, name: str):
    """Each conversation is a compartment, and each of its sittings a session."""
    with db.transaction() as tx:
        scope = new_scope(tx, name)
        for number, turn in enumerate(conversation.turns, start=1):
            line = Line(
                session=new_session(tx, scope, turn.session),
                turn=number,
                kind=Kind.SAID,
                person=scope.person,
                speaker=turn.speaker,
                text=turn.text,
                source_key=turn.id,
                said_at=turn.said_at,
            )
            tx.scoped(scope).transcript.add(line)
    return scope


async def measure(search: Search, stored: list, *, automatic: bool) -> float:
    recalls = []
    for scope, conversation in stored:
        await search.catch_up(CompartmentKey.of(scope))
        for question in conversation.questions:
            hits = await search.find(scope, question.text, limit=TOP, automatic=automatic)
            recalls.append(question.recall([hit.found.source_key for hit in hits]))
    return fmean(recalls)


async def main() -> None:
    parser = argparse.ArgumentParser(description="Recall at 10 on LoCoMo.")
    parser.add_argument("locomo", type=Path, help="locomo10.json, or a part of it")
    parser.add_argument("--embeddings", help="a value of BULKHEAD_EMBEDDINGS, such as local")
    parser.add_argument("--captions", action="store_true", help="add each photo's caption")
    options = parser.parse_args()
    embedder = open_embedder(options.embeddings)
    samples = json.loads(options.locomo.read_text(encoding="utf-8"))
    conversations = [read_conversation(sample, captions=options.captions) for sample in samples]

    baseline = [recall for one in conversations for recall in plain_bm25(one)]
    turns = sum(len(one.turns) for one in conversations)
    print(f"{len(conversations)} conversations, {turns} turns, {len(baseline)} questions")
    print(METHOD)
    print(f"{'plain BM25':16} {fmean(baseline):.3f}")
    with tempfile.TemporaryDirectory() as home:
        db = Database.open(Path(home))
        stored = [(store(db, one, f"c{n}"), one) for n, one in enumerate(conversations)]
        searches = {"keyword": Search(db, None, SEARCH_SOURCES)}
        if embedder:
            searches["with embeddings"] = Search(db, embedder, SEARCH_SOURCES)
        for name, search in searches.items():
            wall, cpu = time.perf_counter(), time.process_time()
            asked = await measure(search, stored, automatic=False)
            automatic = await measure(search, stored, automatic=True)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(
                f"{name:16} {asked:.3f}, automatic {automatic:.3f}"
                f"  ({wall:.0f} s wall, {cpu:.0f} s CPU)"
            )
        db.close()
    if embedder:
        await embedder.close()


if __name__ == "__main__":
    asyncio.run(main())
