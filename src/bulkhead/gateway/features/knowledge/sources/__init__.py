"""Where a collection's documents come from: a folder, a git repository or a web site."""
