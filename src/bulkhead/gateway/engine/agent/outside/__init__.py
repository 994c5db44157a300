"""An agent at an address, asked over A2A. Only `core` is loaded before a profile needs one."""
