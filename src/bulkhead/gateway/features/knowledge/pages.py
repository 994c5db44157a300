"""A compartment's knowledge in the console. What came from a private place is only counted."""

from rich.filesize import decimal

from bulkhead.gateway.contracts.pages import Form, Link, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.contracts.pagination import Pagination
from bulkhead.gateway.db.queries.contents import tally
from bulkhead.gateway.features.knowledge.collection_queries import Collections, Copies
from bulkhead.gateway.features.knowledge.document_queries import Documents
from bulkhead.gateway.features.knowledge.tables import knowledge_documents
from bulkhead.gateway.features.knowledge.unanswered import Unanswered
from bulkhead.gateway.features.knowledge.wording import state_of


def show(visit: Visit, opened: OpenCompartment) -> View:
    documents = Documents(opened.store).readable(())
    pagination = Pagination.asked_for(visit, len(documents))
    collections = Collections(opened.tenant).read_by(opened.compartment.id)
    copies = [Copies(opened.tenant, each.id) for each in collections]
    return View(
        "knowledge/tab.html",
        tally=tally(opened.store, knowledge_documents),
        pagination=pagination,
        documents=pagination.of(documents),
        collections=[
            (collection, its.count(), its.with_problems())
            for collection, its in zip(collections, copies, strict=True)
        ],
        unanswered=Unanswered(opened.store).newest(()),
        state_of=state_of,
        size=decimal,
    )


TAB = Tab(
    "/knowledge",
    show,
    link=Link("Knowledge", 35),
    count=lambda store: tally(store, knowledge_documents).total,
)
FORMS = (
    Form("knowledge add", None, about=["compartment"]),
    Form("knowledge remove", None, about=["compartment", "document"]),
    Form("knowledge sync", None, about=["collection"]),
)
