"""All that is done, and remembered, with one workspace's token."""

from bulkhead.adapters.slack.channels import Channels
from bulkhead.adapters.slack.files import Files
from bulkhead.adapters.slack.guests import Directory, Guests
from bulkhead.adapters.slack.history import History
from bulkhead.adapters.slack.listing import Listing
from bulkhead.adapters.slack.people import People
from bulkhead.adapters.slack.replies import Replies
from bulkhead.adapters.slack.workspace import Workspace


class Client:
    def __init__(self, workspace: Workspace, directory: Directory | None = None) -> None:
        self.workspace = workspace
        self.channels = Channels(workspace)
        self.guests = Guests(workspace, directory or Directory())
        self.listing = Listing(workspace)
        self.people = People(workspace)
        self.history = History(workspace)
        self.files = Files(workspace)
        self.replies = Replies(workspace)
