"""What people have confirmed is to be remembered."""
