from bulkhead.adapters.sandbox import tracker


def test_only_an_open_ticket_is_refunded_and_only_once(monkeypatch):
    monkeypatch.setattr(tracker, "tickets", dict(tracker.tickets))

    assert tracker.refund("T-1") == "T-1 is refunded and closed."

    for ticket in ("T-1", "T-3", "T-9"):
        assert "nothing was refunded" in tracker.refund(ticket)
    assert tracker.lookup("T-1") == "T-1 is closed: refunded."
    assert "not a ticket" in tracker.lookup("T-9")
