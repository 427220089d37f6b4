"""A second reader of docs/formats/seals.md and backup.md, which shares no code with the first."""

import contextlib
import hashlib
import hmac
import io
import sqlite3
import unicodedata

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
MAGIC = b"nomen/v1/backup"
# For each table of a backup, its name and whether each column is an integer or bytes.
TABLES = {
    1: ("holders", "biiiiiibbib"),
    2: ("devices", "bbibibiiib"),
    3: ("invites", "ibibiiibb"),
    4: ("grants", "bbiiiiiiib"),
    5: ("tokens", "bbib"),
    6: ("marks", "iib"),
    7: ("ledger", "biib"),
    8: ("checkpoints", "iibb"),
    9: ("audit", "iiiibbbb"),
}


def sql(database, statement, *values):
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def derive(key, message):
    return hmac.digest(key, message, "sha512")[:32]


def open_box(key, name, box):
    return AESGCM(derive(key, b"nomen/v1/seal" + box[:32] + name)).decrypt(bytes(12), box[32:], b"")


def subkey(storage_key, use):
    return derive(storage_key, b"nomen/v1/state-key" + use.encode())


def unwrap(seal_key, wrapped):
    return open_box(seal_key, b"storage key" + wrapped[:-80], wrapped[-80:])


def passphrase_key(passphrase, wrapped):
    text = unicodedata.normalize("NFKC", passphrase).encode()
    salt = b"nomen/v1/passphrase" + wrapped[1:33]
    return hashlib.scrypt(text, salt=salt, n=2 ** wrapped[0], r=8, p=1, maxmem=2**30, dklen=32)


def token_key(hmac_key, wrapped):
    return hmac.digest(hmac_key, b"nomen/v1/pkcs11" + wrapped[:32], "sha256")


def parse_share(text):
    """Its set, number and value."""
    bits = "".join(f"{BECH32.index(c):05b}" for c in text.removeprefix("nomenshare1")[:-6])
    data = int(bits[: 42 * 8], 2).to_bytes(42, "big")
    assert data[0] == 1
    return data[1:9], data[9], data[10:]


def times(a, b):
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


def shares_key(texts, wrapped):
    points = {}
    for set_id, number, value in map(parse_share, texts):
        check = derive(value, b"nomen/v1/share" + set_id + bytes([number]))[:16]
        assert wrapped[:8] == set_id and wrapped[10 + 16 * (number - 1) :][:16] == check
        points[number] = value
    key = bytes(32)
    for x, value in points.items():
        weight = 1
        for other in points.keys() - {x}:
            weight = times(weight, next(q for q in range(256) if times(q, x ^ other) == other))
        key = bytes(k ^ times(weight, v) for k, v in zip(key, value, strict=True))
    return key


class Reader(io.BytesIO):
    def number(self, size):
        return int.from_bytes(self.read(size), "big")

    def string(self, size=4):
        return self.read(self.number(size))

    def row(self, columns):
        return tuple(self.number(8) if kind == "i" else self.string() for kind in columns)

    def ended(self):
        return self.tell() == len(self.getbuffer())


class Backup:
    def __init__(self, data):
        self.data = data
        file = Reader(data)
        assert file.read(len(MAGIC)) == MAGIC
        self.fingerprint = file.read(32).hex()
        self.made = file.number(8)
        self.kind = file.number(1)
        self.wrapped = file.string(2)
        self.fields = data[: file.tell()]
        self.key_box = file.read(80)
        assert hashlib.sha512(data[: file.tell()]).digest()[:8] == file.read(8)
        self.header = data[: file.tell()]
        self.blocks = []
        while not file.ended():
            self.blocks.append(file.string())

    def with_blocks(self, blocks):
        return self.header + b"".join(len(block).to_bytes(4, "big") + block for block in blocks)

    def open(self, storage_key):
        self.key = open_box(subkey(storage_key, "boxes"), self.fields, self.key_box)
        first, *rest, last = (
            AESGCM(self.key).decrypt(number.to_bytes(12, "big"), block, b"")
            for number, block in enumerate(self.blocks)
        )
        summary = Reader(first)
        assert summary.number(1) == 0 and last == b""
        self.root_key_box, self.tls_key_box, self.bundle, self.revocations = summary.row("bbbb")
        self.rows = {name: [] for name, _ in TABLES.values()}
        self.rows["generations"] = [summary.row("ibbib") for _ in range(summary.number(4))]
        self.heads = {
            summary.number(8): (summary.number(8), summary.read(32))
            for _ in range(summary.number(4))
        }
        assert summary.ended()
        for block in map(Reader, rest):
            name, columns = TABLES[block.number(1)]
            while not block.ended():
                self.rows[name].append(block.row(columns))
        return self
