"""Has the operating system confine each program that the gateway starts. See `starting`."""
