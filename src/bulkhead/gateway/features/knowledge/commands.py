"""`knowledge add`, `list`, `remove`, `search`, `unanswered` and `sync`."""

from rich.filesize import decimal

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, editing
from bulkhead.gateway.contracts.options import CompletingOption, team_names
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.knowledge.access import Access, Opener
from bulkhead.gateway.features.knowledge.adding import Adding
from bulkhead.gateway.features.knowledge.collection_queries import Collection, Collections, Copies
from bulkhead.gateway.features.knowledge.document_queries import Kept
from bulkhead.gateway.features.knowledge.unanswered import Unanswered
from bulkhead.gateway.features.knowledge.wording import excerpt, state_of
from bulkhead.gateway.services.prompt.quotations import QUOTED_CHARACTERS
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import Role

FOUND = 8

_PROBLEMS_NAMED = 20
_HOW_TO_ADD = "Mention me, write `!knowledge add`, and attach the files to that message."


async def add(call: Call) -> Reply:
    opener = Opener(call, staff_only=True)
    compartment, private_to = await opener.run(lambda at: (at.compartment.id, at.private_to))
    uploads = await call.uploads()
    if not uploads:
        raise Refusal(_HOW_TO_ADD if call.chat else "Choose one or more files.")

    async def work() -> Reply:
        outcome = await Adding(opener, call.settings.file_quota).add(uploads)
        call.services.embed_soon(CompartmentKey(call.tenant.id, compartment))
        if outcome.replaced:
            await call.services.scrub()
        where = "\n\nWhat is added in a private place can be read only there." if private_to else ""
        return Reply(outcome.describe(_PROBLEMS_NAMED) + where)

    meanwhile = f"I am reading {counted(len(uploads), 'file')}, and will tell you when I am done."
    return await call.services.now_or_later(work(), Reply(meanwhile))


async def list_all(call: Call) -> Reply:
    def read(at: Access) -> Reply:
        documents = at.documents.readable(at.inside)
        lines = [_shared(at.stores.tenant, each) for each in at.collections()]
        lines += map(_own, documents)
        if not lines:
            return Reply(f"There is no knowledge here. {_HOW_TO_ADD if call.chat else ''}".strip())
        size = decimal(sum(each.size for each in documents))
        heading = f"**{counted(len(documents), 'document')}**, with {size} of text"
        return paged(call, _again(call), heading, lines)

    return await Opener(call).run(read)


def _own(kept: Kept) -> str:
    title = "" if kept.name.endswith(kept.title) else f" “{escape(kept.title)}”"
    unfinished = "" if kept.is_indexed else ", only partly indexed: add it again to finish"
    facts = f"{decimal(kept.size)}, added on {kept.made_at:%Y-%m-%d}{unfinished}"
    return f"- `{kept.id}` {code(kept.name)}{title} ({facts})"


def _shared(store: TenantStore, collection: Collection) -> str:
    size = counted(Copies(store, collection.id).count(), "document")
    return f"- Collection `{collection.name}`, with {size}. {escape(state_of(collection))}"


async def remove_document(call: Call) -> Reply:
    def work(at: Access) -> Reply:
        typed = call.values["document"]
        documents, meant = at.documents.readable(at.inside), {typed, unquoted(typed)}
        found = [each for each in documents if meant & {each.id, each.name}]
        if not found:
            raise Refusal("There is no such document here. `knowledge list` shows them.")
        if len(found) > 1:
            raise Refusal("Several documents have that name. Give an id from `knowledge list`.")
        at.documents.remove(found[0].id)
        at.record("knowledge.remove", found[0].id)
        return Reply(f"I have removed {code(found[0].name)}.")

    return await Opener(call, staff_only=True).run(work)


async def remove(call: Call) -> Reply:
    reply = await remove_document(call)
    await call.services.scrub()
    return reply


async def search(call: Call) -> Reply:
    at, collections = await Opener(call).run(lambda at: (at, at.collections()))
    found = await call.services.find_knowledge(
        at.compartment.id,
        call.values["query"],
        [each.id for each in collections],
        limit=FOUND,
        inside=at.inside,
    )
    return Reply(describe_found(found))


def describe_found(found: list[StoredPassage]) -> str:
    return "\n".join(f"- {excerpt(each)}" for each in found) or "Nothing in the documents matches."


async def unanswered(call: Call) -> Reply:
    def read(at: Access) -> Reply:
        lines = [
            f"- {each.asked_at:%Y-%m-%d}: “{escape(clip(each.text, QUOTED_CHARACTERS))}”"
            for each in Unanswered(at.stores.compartment).newest(at.inside)
        ]
        if not lines:
            return Reply("No question has gone without a source here.")
        return paged(call, _again(call), "**Questions that no document answered**", lines)

    return await Opener(call, staff_only=True).run(read)


def sync(change: Change, call: Call) -> Reply:
    chosen = collections_meant(change.store, call.values.get("collection"))
    for collection in chosen:
        Collections(change.store).make_due(collection)
    return Reply(f"I will begin to sync {counted(len(chosen), 'collection')} within a minute.")


def collections_meant(store: TenantStore, typed: str | None) -> list[Collection]:
    found = [
        each for each in Collections(store).all() if not typed or each.name == fold_name(typed)
    ]
    if not found:
        which = f"no collection {code(clip(typed, 60))}" if typed else "no collection"
        raise Refusal(f"There is {which}. The operator names them in the tenant file.")
    return found


def _again(call: Call) -> str:
    """The line for a button that turns the page."""
    named = call.values.get("compartment")
    return f"{call.verb} {fold_name(named)}" if named else call.verb


_COMPARTMENT = CompletingOption(
    "compartment", "For admins. By default this one", suggest=team_names
)
_DOCUMENT = Option("document", "Its name or id, from `knowledge list`", required=True)
_QUERY = Option("query", "What to look for", required=True, takes_rest=True)
_COLLECTION = CompletingOption(
    "collection",
    "By default all",
    suggest=lambda store, call: [each.name for each in Collections(store).all()],
)


def _spec(word: str, help: str, *options: Option) -> CommandSpec:
    return CommandSpec(f"knowledge {word}", help, options)


COMMANDS = (
    Command(_spec("add", "Add the attached files to what I answer from", _COMPARTMENT), add),
    Command(_spec("list", "List the documents that I answer from", _COMPARTMENT, PAGE), list_all),
    Command(_spec("search", "Search those documents", _QUERY), search),
    Command(_spec("remove", "Remove a document for good", _DOCUMENT, _COMPARTMENT), remove),
    Command(
        _spec("unanswered", "List the questions that no document answered", _COMPARTMENT, PAGE),
        unanswered,
    ),
    Command(
        _spec("sync", "Bring collections into step with their sources", _COLLECTION),
        editing(sync),
        Role.TENANT_ADMIN,
        chat_only=True,
    ),
)
