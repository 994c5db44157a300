"""AES-GCM. Its library takes 6 MB, so it is loaded when something is first sealed or opened."""

KEY_BYTES = 32


class NotAuthentic(ValueError):
    """It was changed, or sealed with another key or label."""


def encrypt(key: bytes, nonce: bytes, plain: bytes, label: bytes | None = None) -> bytes:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(key).encrypt(nonce, plain, label)


def decrypt(key: bytes, nonce: bytes, sealed: bytes, label: bytes | None = None) -> bytes:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        return AESGCM(key).decrypt(nonce, sealed, label)
    except InvalidTag:
        raise NotAuthentic from None
