"""Ratings of answers, and the test questions that poor ones become."""
