"""Setting up tool servers, their credentials and the rights to use them."""
