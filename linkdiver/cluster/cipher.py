"""Encrypts what passes through Redis, since a site's cookies and the passwords in its links have to reach each worker.

The key is agreed afresh for each run, and neither Redis nor its files ever hold it.
"""

import os
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

T = TypeVar("T")

NONCE_BYTES = 12


class Cipher:
    def __init__(self, key: bytes | None = None) -> None:
        self.key = key or AESGCM.generate_key(256)
        self._cipher = AESGCM(self.key)

    def pack(self, message: Any) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, msgspec.msgpack.encode(message), None)

    def unpack(self, packed: bytes, kind: type[T]) -> T:
        """Gives plain data of this very type, or raises."""
        return msgspec.msgpack.decode(self._cipher.decrypt(packed[:NONCE_BYTES], packed[NONCE_BYTES:], None), type=kind)


class Handshake:
    """Gives two parties that swap `public` the same cipher.

    >>> one, other = Handshake(), Handshake()
    >>> other.cipher(one.public).unpack(one.cipher(other.public).pack("rye"), str)
    'rye'
    """

    def __init__(self) -> None:
        self._private = X25519PrivateKey.generate()
        self.public = self._private.public_key().public_bytes_raw()

    def cipher(self, their_public: bytes) -> Cipher:
        return Cipher(sha256(self._private.exchange(X25519PublicKey.from_public_bytes(their_public))).digest())
