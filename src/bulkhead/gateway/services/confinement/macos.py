"""Confinement on macOS, by its own sandbox."""

from pathlib import Path

from bulkhead.gateway.services.confinement.permits import Permit

_SANDBOX_EXEC = Path("/usr/bin/sandbox-exec")
_ALWAYS = """
(version 1)
(deny default)
(allow process-exec)
(allow signal (target same-sandbox))
(deny process-info*)
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow file-read-metadata)
(allow file-read* (literal "/") (subpath "/dev/fd"))
(allow file-write-data (subpath "/dev/fd"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"""
_NETWORK = """
(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent"))
"""


def obstacle() -> str | None:
    return None if _SANDBOX_EXEC.exists() else f"{_SANDBOX_EXEC} is missing"


def sandbox_command(permit: Permit) -> list[str]:
    """Paths go in as parameters, so that none is read as a part of the profile."""
    profile, parameters = [_ALWAYS], list[str]()
    for operations, match, paths in (
        ("file-read* file-map-executable", "subpath", permit.read),
        ("file-read* file-map-executable file-write* network-outbound", "subpath", permit.write),
        ("file-read-data", "literal", permit.listed),
    ):
        for path in paths:
            name = f"PATH_{len(parameters)}"
            parameters.append(f"-D{name}={path}")
            profile.append(f'(allow {operations} ({match} (param "{name}")))')
    if permit.network:
        profile.append(_NETWORK)
    if permit.subprocesses:
        profile.append("(allow process-fork)")
    return [str(_SANDBOX_EXEC), "-p", "\n".join(profile), *parameters, "--"]
