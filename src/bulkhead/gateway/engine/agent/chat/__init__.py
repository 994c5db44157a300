"""Chat Completions, through OpenAI's own client. Only `Models` imports this, when it must."""
