"""Limits that no setting changes. docs/reference/limits.md is written from them."""

MESSAGE_CHARACTERS = 40_000
"""One message. It is the most that Slack takes."""
QUOTED_CHARACTERS = 20_000
"""A message's forwards, tables and embeds. The rest is cut."""
ANSWER_CHARACTERS = 60_000
"""One answer. The rest is cut."""
POSTS_IN_AN_ANSWER = 15
"""A longer answer is uploaded as `answer.md`, where the bot may upload."""
PERSONA_CHARACTERS = 20_000
"""A profile's persona."""
MEMORY_CHARACTERS = 1_000
"""One memory or suggestion."""
TOOL_RESULT_CHARACTERS = 12_000
"""One tool result. The model can page through the rest."""
WAITING_SUGGESTIONS = 100
"""Suggestions that wait for review. No more are made."""
SESSIONS_CONSOLIDATED = 20
"""Conversations in one consolidation. The rest wait."""

STEPS_IN_A_TURN = 25
"""Model requests in a turn, and separately its tool calls."""
AGENT_BYTES = 50_000_000
"""All that an outside agent sends in one turn."""
ATTEMPTS_AT_A_TURN = 5
"""Starts of one turn, before it is set aside."""
TAIL_MESSAGES = 30
"""Earlier messages read when the bot is mentioned in a thread."""

TURNS_IN_A_COMPARTMENT = 8
"""Running at once. The rest wait."""
TURNS_IN_A_PROCESS = 1_000
"""Running at once. The rest wait."""

PLACES_READ_BACK = 500
"""This week's conversations that are read back, besides bound places."""
PLACES_READ_BACK_WITH_RETRIES = 25
"""The same on Slack, which repeats events for five minutes and allows few history calls."""
MESSAGES_READ_AGAIN = 100
"""A conversation's messages that are checked for edits after downtime."""
MESSAGES_READ_BACK = 500
"""In one conversation, oldest first. The rest are reported as a gap."""

WHOLE_RESULT_CHARACTERS = 1_000_000
"""What is kept of a tool result for paging."""
APPROVAL_CHARACTERS = 6_000
"""The arguments of a call that needs approval."""
TOOLS_OF_A_SERVER = 500
"""The rest are not offered."""
TOOLS_IN_A_PROMPT = 128
"""It is the most that OpenAI takes. The rest are not offered."""
TOOL_CONNECTIONS = 256
"""Open at once. The longest idle one closes, or else the call fails."""
RULES_IN_A_POLICY = 200
"""One tool policy."""
SECRETS_IN_A_COMPARTMENT = 100
"""One compartment's secrets."""
SECRET_CHARACTERS = 16_000
"""One secret."""
SHORTEST_SECRET = 6
"""Anything shorter could not be blanked out of tool results without wrecking them."""

FILE_BYTES = 10_000_000
"""One attachment."""
IMAGE_BYTES = 3_750_000
"""One image. Some providers take 5 MB, counted in Base64."""
FILE_CHARACTERS = 2_000_000
"""One file's text."""
FILES_IN_A_MESSAGE = 10
"""Attachments read from one message."""
DOCUMENT_BYTES = 50_000_000
"""One file that is added to knowledge, or that a collection's source holds."""
DOCUMENT_CHARACTERS = 10_000_000
"""Its text."""
DOCUMENTS_IN_A_COLLECTION = 50_000
"""A source with more is not synced."""
CONSOLE_UPLOAD_BYTES = 200_000_000
"""The files of one form in the console."""
CHANNEL_MESSAGES_READ = 200
"""The newest messages that `read_channel` reads."""

CODE_CHARACTERS = 100_000
"""The code of one `run_code`."""
CODE_PROCESSES = 32
"""Its processes and threads at once."""
CODE_OUTPUT_BYTES = 200_000
"""What it may print before it is stopped."""
CODE_KEPT_BYTES = 30_000_000
"""The new and changed files that are kept from one run, together."""
CODE_KEPT_FILES = 200
"""Their number."""
SKILL_FILE_BYTES = 1_000_000
"""One file of a skill that the model reads."""

UPLOAD_BYTES = 100_000_000
"""An export that is sent to a DM, on Discord a tenth. The operator can make a larger one."""
ARCHIVE_BYTES = 100_000_000_000
"""An archive or backup, unpacked."""
ARCHIVE_ENTRIES = 1_000_000
"""The files in one."""
ARCHIVE_LINE_BYTES = 64_000_000
"""One of its records."""

SCHEDULES_IN_A_COMPARTMENT = 50
"""One compartment's schedules."""
SCHEDULE_CHARACTERS = 2_000
"""One schedule's task."""
SCHEDULE_MINUTES_APART = 5
"""The shortest time between its runs."""

BLOCK_CHARACTERS = 20_000
"""The highest `limit` of a block."""
BLOCK_NOTE_CHARACTERS = 1_000
"""A block's description, or its example."""
CONSULT_DEPTH = 3
"""Consults within consults."""
RUNS_IN_A_TURN = 30
"""A turn's own run and its consults."""
TEAM_MEMBERS = 10
"""A team's workers, or its stages."""
