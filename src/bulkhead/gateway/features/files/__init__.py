"""What people attach, and what the assistant writes."""
