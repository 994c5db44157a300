"""Takes each accepted message from the inbox to one answer or one notice."""
