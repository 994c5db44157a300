"""What every program needs of the system. No folder is here that may hold an operator's data."""

import sys
from pathlib import Path

_SOFTWARE = "bin sbin lib lib32 lib64 libexec include share"
_NAMES_AND_TIME = "hosts resolv.conf services protocols passwd group localtime"
_CERTIFICATES = "ssl/certs ssl/cert.pem ssl/openssl.cnf"
_HOMEBREW = "Cellar opt etc/openssl* etc/ca-certificates"

_LINUX = {
    "/": "bin sbin lib lib32 lib64 nix/store",
    "/usr": f"{_SOFTWARE} etc/npmrc",
    "/usr/local": f"{_SOFTWARE} etc/npmrc",
    "/etc": f"""
        {_NAMES_AND_TIME} nsswitch.conf host.conf gai.conf timezone locale.alias
        {_CERTIFICATES} ca-certificates pki/ca-trust pki/tls/certs pki/tls/openssl.cnf
        crypto-policies ld.so.* ld-musl-* alternatives os-release debian_version mime.types magic
        fonts gitconfig npmrc pip.conf uv python3* java* perl
    """,
    "/dev": "zero random urandom",
    # Not the folders of processes, which show their arguments.
    "/proc": "cpuinfo meminfo stat loadavg uptime version filesystems sys/vm sys/kernel/osrelease",
    "/sys": "devices/system/cpu fs/cgroup kernel/mm/transparent_hugepage",
}
_MACOS = {
    "/": "bin sbin System/Library System/Cryptexes System/Volumes/Preboot/Cryptexes nix/store",
    "/usr": _SOFTWARE,
    "/usr/local": f"{_SOFTWARE} {_HOMEBREW}",
    "/opt/homebrew": f"{_SOFTWARE} {_HOMEBREW}",
    "/Library": "Apple Frameworks Java Developer/CommandLineTools",
    "/Applications": "Xcode.app",
    "/private/etc": f"{_NAMES_AND_TIME} {_CERTIFICATES} apache2/mime.types",
    "/private/var": "db/timezone select",
    "/dev": "zero random urandom",
}


def system_files() -> list[Path]:
    table = _MACOS if sys.platform == "darwin" else _LINUX
    return [
        path
        for folder, patterns in table.items()
        for pattern in patterns.split()
        for path in Path(folder).glob(pattern)
    ]
