"""A TLS 1.2 server from before secure renegotiation (RFC 5746), which no current library will leave out."""

import hashlib
import hmac
import io
import os

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

from tests.server import Handler

VERSION, RSA_AES_128_GCM = b"\3\3", b"\0\x9c"
CHANGE_CIPHER, HANDSHAKE, DATA = b"\x14", b"\x16", b"\x17"
SERVER_HELLO, CERTIFICATE, HELLO_DONE, FINISHED = b"\2", b"\x0b", b"\x0e", b"\x14"


def sized(data, width=3):
    return len(data).to_bytes(width) + data


def prf(secret, seed, size):
    output, link = b"", seed
    while len(output) < size:
        link = hmac.digest(secret, link, "sha256")
        output += hmac.digest(secret, link + seed, "sha256")
    return output[:size]


class OldTlsHandler(Handler):
    """Answers one request on each connection. Its server has a trustme `certificate` with an RSA key."""

    def read_record(self):
        if (head := self.rfile.read(5))[:1] not in (CHANGE_CIPHER, HANDSHAKE, DATA):
            raise ConnectionError
        return self.rfile.read(int.from_bytes(head[3:]))

    def write_record(self, kind, content):
        self.connection.sendall(kind + VERSION + sized(content, 2))

    def read_secret(self, number, kind):
        record = self.read_record()
        header = number.to_bytes(8) + kind + VERSION + (len(record) - 24).to_bytes(2)
        return AESGCM(self.keys[:16]).decrypt(self.keys[32:36] + record[:8], record[8:], header)

    def write_secret(self, number, kind, content):
        nonce = number.to_bytes(8)
        header = nonce + kind + VERSION + len(content).to_bytes(2)
        self.write_record(kind, nonce + AESGCM(self.keys[16:32]).encrypt(self.keys[36:] + nonce, content, header))

    def shake_hands(self):
        certificate, hello, ours = self.server.certificate, self.read_record(), os.urandom(32)
        theirs, leaf = hello[6:38], x509.load_pem_x509_certificate(certificate.cert_chain_pems[0].bytes())
        answer = SERVER_HELLO + sized(VERSION + ours + b"\0" + RSA_AES_128_GCM + b"\0")  # and no extension
        answer += CERTIFICATE + sized(sized(sized(leaf.public_bytes(Encoding.DER)))) + HELLO_DONE + sized(b"")
        self.write_record(HANDSHAKE, answer)
        exchange, _ = self.read_record(), self.read_record()
        secret = load_pem_private_key(certificate.private_key_pem.bytes(), None).decrypt(exchange[6:], PKCS1v15())
        master = prf(secret, b"master secret" + theirs + ours, 48)
        self.keys = prf(master, b"key expansion" + ours + theirs, 40)
        transcript = hashlib.sha256(hello + answer + exchange + self.read_secret(0, HANDSHAKE)).digest()
        self.write_record(CHANGE_CIPHER, b"\1")
        self.write_secret(0, HANDSHAKE, FINISHED + sized(prf(master, b"server finished" + transcript, 12)))

    def handle(self):
        self.shake_hands()
        self.rfile, self.wfile = io.BytesIO(self.read_secret(1, DATA)), io.BytesIO()
        super().handle()
        self.write_secret(1, DATA, self.wfile.getvalue().replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
