"""Takes what the adapters hear into the inbox, once each and in order, or turns it away."""
