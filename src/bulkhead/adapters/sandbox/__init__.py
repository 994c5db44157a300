"""A demo workspace in a web page: a third platform, which needs no account."""
