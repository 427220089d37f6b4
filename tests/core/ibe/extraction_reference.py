"""Follows docs/formats/extraction.md, and checks tests/vectors/extraction.json against it.

It shares no code or table with the library, and needs the `openssl` command for AES.
"""

import hashlib
import hmac
import json
import struct
import subprocess
import sys

from mpmath import mp

mp.dps = 60

Q = 8380417
S = mp.mpf("1.8205")
SETS = {
    1: (1024, 4397.3107247248996, 1.2982803343442919, 47917001416),
    2: (2048, 4442.8799286030911, 1.3117343759052241, 97830544558),
}

H = float(1 / mp.ln2 / 2)
K = float(1 / mp.ln2 / 2 / S**2)
W = [mp.mpf(0.5)] + [mp.exp(-(i * i - i) / (2 * S**2)) for i in range(1, 20)]
T = [sum(int(mp.floor(2**78 * w / sum(W))) for w in W[i + 1 :]) for i in range(19)]
POINTS = [mp.cospi(mp.mpf(2 * i + 1) / 22) / 2 for i in range(11)]
POWERS = mp.matrix([[f**k for k in range(11)] for f in POINTS])
P = [float(p) for p in mp.lu_solve(POWERS, mp.matrix([2**-f for f in POINTS]))]
ZETA = {
    m: [complex(mp.expjpi(mp.mpf(4 * j + 1) / (4 * m))) for j in range(m)]
    for m in (1 << k for k in range(10))
}


# Python's own complex product is compiled C, which may be fused.
def mul(a, b):
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def mul_conjugate(a, b):
    return complex(a.real * b.real + a.imag * b.imag, a.imag * b.real - a.real * b.imag)


def scale(a, x):
    return complex(a.real * x, a.imag * x)


def norm(a):
    return a.real * a.real + a.imag * a.imag


def nearest(x):
    return (x + 1.5 * 2**52) - 1.5 * 2**52


def recip(x):
    (bits,) = struct.unpack("<Q", struct.pack("<d", x))
    (y,) = struct.unpack("<d", struct.pack("<Q", 0x7FE0000000000000 - bits))
    for _ in range(5):
        y = y + y * (1 - x * y)
    return y


def rsqrt(x):
    y = 1.1875
    for _ in range(6):
        y = y + y * (1 - x * y * y) * 0.5
    return y


def merge(even, odd):
    pairs = list(zip(even, map(mul, odd, ZETA[len(odd)]), strict=True))
    return [e + o for e, o in pairs] + [e - o for e, o in pairs]


def split(p):
    m = len(p) // 2
    even = [scale(p[j] + p[m + j], 0.5) for j in range(m)]
    return even, [mul_conjugate(p[j] - p[m + j], scale(ZETA[m][j], 0.5)) for j in range(m)]


def fft(a):
    return [complex(*a)] if len(a) == 2 else merge(fft(a[::2]), fft(a[1::2]))


def inverse_fft(p):
    if len(p) == 1:
        return [p[0].real, p[0].imag]
    return [x for pair in zip(*map(inverse_fft, split(p)), strict=True) for x in pair]


def digest(purpose, data):
    return hashlib.sha512(b"nomen/v1/" + purpose + data).digest()[:32]


def words(key, index, count):
    command = ["openssl", "enc", "-aes-256-ctr", "-K", key.hex(), "-iv", f"{index << 120:032x}"]
    stream = subprocess.run(command, input=bytes(4 * count), capture_output=True, check=True)
    return struct.unpack(f"<{count}I", stream.stdout)


def unpack_signed(data, bits):
    number, half = int.from_bytes(data, "little"), 1 << bits - 1
    return [((number >> i) % (2 * half) ^ half) - half for i in range(0, 8 * len(data), bits)]


def centred_product(a, b):
    def wide(poly):
        return int.from_bytes(struct.pack(f"<{len(poly)}Q", *(x % Q for x in poly)), "little")

    n = len(a)
    full = struct.unpack(f"<{2 * n}Q", (wide(a) * wide(b)).to_bytes(16 * n, "little"))
    return [(full[i] - full[n + i] + Q // 2) % Q - Q // 2 for i in range(n)]


def trials(seed, index, n):
    stream = words(seed, index, 15 * n)
    for group in range(0, len(stream), 80):
        for column in range(16):
            w = stream[group + column : group + 80 : 16]
            draw = sum(w[i] % 2**26 << 26 * i for i in range(3))
            size = sum(draw < tail for tail in T)
            yield size, -size if w[2] >> 31 else size, w[4] * 2.0**-32 + (w[3] + 1) * 2.0**-64


def sample_integer(leaf, c, source):
    steepness, excess = leaf
    r = c - nearest(c)
    for size, y, u in source:
        x = (y - r) * (y - r) * steepness - (size * size - size) * K
        k = nearest(x)
        f = x - k
        f2 = f * f
        f4 = f2 * f2
        low = (P[0] + P[1] * f) + (P[2] + P[3] * f) * f2
        middle = (P[4] + P[5] * f) + (P[6] + P[7] * f) * f2
        high = (P[8] + P[9] * f) + P[10] * f2
        if u * excess * 2 ** int(k) <= low + (middle * f4 + high * (f4 * f4)):
            return nearest(c) + y
    raise AssertionError("out of trials")


class Master:
    def __init__(self, secret, public_key):
        self.n, sigma, sigma_min, self.bound = SETS[secret[0]]
        rest, basis = secret[2:], []
        for bits in (10, 10, 14, 14):
            basis.append(unpack_signed(rest[: self.n * bits // 8], bits))
            rest = rest[self.n * bits // 8 :]
        self.key, self.canaries = rest[:32], rest[32:]
        self.f, g, self.big_f, _ = basis
        self.h = [x % 2**23 for x in unpack_signed(public_key, 23)]
        self.id = digest(b"master", public_key)
        assert centred_product(self.f, self.h) == g
        self.spectra = [fft([float(x) for x in poly]) for poly in basis]

        root, d0, d1 = [], [], []
        for f, g, big_f, big_g in zip(*self.spectra, strict=True):
            d0.append(norm(f) + norm(g))
            root.append(scale(mul_conjugate(big_f, f) + mul_conjugate(big_g, g), recip(d0[-1])))
            d1.append(Q * Q * recip(d0[-1]))
        self.levels, lists = [[root]], [d0, d1]
        while len(lists[0]) > 1:
            nodes = [self.child(d) for d in lists]
            self.levels.append([node[0] for node in nodes])
            lists = [d for node in nodes for d in node[1:]]
        ratio = sigma_min * sigma_min / (sigma * sigma)
        self.leaves = [(d * (H / (sigma * sigma)), rsqrt(d * ratio)) for (d,) in lists]

    @staticmethod
    def child(d):
        m, values = len(d) // 2, []
        for a, b, zeta in zip(d[:m], d[m:], ZETA[m], strict=True):
            d0 = (a + b) * 0.5
            values.append((scale(zeta, (a - b) * 0.5 * recip(d0)), d0, a * b * recip(d0)))
        return list(zip(*values, strict=True))

    def slack(self, t, s2):
        product = centred_product(s2, self.h)
        s1 = [(a - b + Q // 2) % Q - Q // 2 for a, b in zip(t, product, strict=True)]
        a0, a1, a2, a3 = (
            sum(s[i] * s[i - k] * (1 if i >= k else -1) for s in (s1, s2) for i in range(self.n))
            for k in (0, 256, 512, 768)
        )
        if self.n == 1024:
            return self.bound - a0 - abs(a1)
        plus = max(abs(3 * a1 + a3), abs(a1 + a3)) + 2 * a2
        minus = max(abs(a1 - 3 * a3), abs(a1 - a3)) - 2 * a2
        return 2 * self.bound - 2 * a0 - max(plus, minus, abs(a1) + abs(a3))

    def attempt(self, label, number):
        """Gives the centres, the packed s2 and its slack."""
        spare = [w % 2**23 for w in words(label, 0, 2 * self.n)]
        refill = (w for w in spare[self.n :] if w < Q)
        t = [w if w < Q else next(refill) for w in spare[: self.n]]
        message = b"nomen/v1/extract" + label + struct.pack(">I", number)
        seed = hmac.digest(self.key, message, "sha512")[:32]
        sources, centres = [trials(seed, i, self.n) for i in (0, 1)], []

        def node(depth, k, t0, t1):
            z1 = descend(depth + 1, 2 * k + 1, t1)
            rows = zip(t0, t1, z1, self.levels[depth][k], strict=True)
            return descend(depth + 1, 2 * k, [a + mul(b - z, el) for a, b, z, el in rows]), z1

        def descend(depth, k, t):
            if len(t) > 1:
                return merge(*node(depth, k, *split(t)))
            centres.extend(parts := (t[0].real, t[0].imag))
            return [
                complex(*(sample_integer(self.leaves[k], parts[i], sources[i]) for i in (0, 1)))
            ]

        c0, c1 = (
            fft([x * (1 / Q) for x in centred_product(t, poly)])
            for poly in ([-x for x in self.big_f], self.f)
        )
        z0, z1 = node(0, 0, c0, c1)
        f, _, big_f, _ = self.spectra
        values = [mul(z0[j] - c0[j], f[j]) + mul(z1[j] - c1[j], big_f[j]) for j in range(len(f))]
        s2 = [int(nearest(x)) for x in inverse_fft(values)]
        return centres, struct.pack(f"<{self.n}h", *s2), self.slack(t, s2)

    def canary(self, i):
        def doubles(values):
            return b"".join(struct.pack("<d", value) for value in values)

        data = b"".join(
            doubles(x.real for x in node) + doubles(x.imag for x in node)
            for level in self.levels
            for node in level
        )
        data += b"".join(map(doubles, self.leaves))
        label = digest(b"canary-label", self.id + bytes([i]))
        for number in range(2 if i == 3 else 1):
            centres, key, slack = self.attempt(label, number)
            data += doubles(centres) + key + struct.pack(">q", slack)
        return digest(b"canary-digest", data)


def main():
    with open(sys.argv[1]) as file:
        vectors = json.load(file)
    assert [entry["set"] for entry in vectors] == ["ntru-1024", "ntru-2048"]
    for entry, refused in zip(vectors, (1, 0), strict=True):
        master = Master(bytes.fromhex(entry["master_secret"]), bytes.fromhex(entry["public_key"]))
        assert b"".join(master.canary(i) for i in range(4)) == master.canaries
        period, identity = entry["period"].encode(), entry["identity"].encode()
        label = digest(b"label", master.id + bytes([len(period)]) + period + identity)
        assert label.hex() == entry["label"]
        attempts = [master.attempt(label, number) for number in range(refused + 1)]
        assert [slack >= 0 for _, _, slack in attempts] == [False] * refused + [True]
        assert attempts[-1][1].hex() == entry["user_key"]


main()
