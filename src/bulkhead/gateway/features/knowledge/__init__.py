"""Knowledge: a compartment's documents, the collections that it reads, and citing them."""
