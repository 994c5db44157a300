"""Places and routes as admins write and read them."""
