"""People in the loop: a compartment's staff place, review and handoff."""
