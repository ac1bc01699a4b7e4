"""The subjects in Python: lanekem's package, kyber-py, and pyca/cryptography for comparison."""

import multiprocessing
import os
import sys
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import cycle
from typing import Any

from cryptography.hazmat.primitives.asymmetric import padding, rsa, x25519
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_der_public_key,
)

from . import machine
from .records import Case, Sizes, StudyError, Timing
from .subject import Subject


@dataclass(frozen=True)
class Kem:
    """Implementations that draw their own randomness ignore the seeds."""

    keygen: Callable[[bytes], tuple[bytes, Any]]  # seed -> public key's bytes, private key
    encaps: Callable[[bytes, bytes], tuple[bytes, bytes]]  # seed, public key -> secret, ciphertext
    decaps: Callable[[Any, bytes], bytes]  # private key, ciphertext -> secret
    private_size: Callable[[Any], int]
    inputs: int = 256  # fewer where they are slow to make


def install_lanekem() -> None:
    """Makes this checkout's package importable, built as `pip install` builds it."""
    build = machine.digest(machine.revision(), machine.compiler(), sys.version)
    target = machine.ROOT / "build/study-python" / build
    if not (target / "lanekem").exists():
        print("Compiling lanekem's Python package", flush=True)
        machine.must_run(
            sys.executable, "-m", "pip", "install", "--quiet", f"--target={target}", "."
        )
    sys.path.insert(0, str(target))


def lanekem_kem(algorithm: str) -> Kem:
    kem = import_module("lanekem").Algorithm(algorithm)

    def keygen(seed: bytes) -> tuple[bytes, Any]:
        key = kem.from_seed_bytes(seed)
        return key.public_key().public_bytes_raw(), key

    def decaps(key: Any, ciphertext: bytes) -> Any:
        return key.decapsulate(ciphertext)

    return Kem(keygen, kem.encapsulate_derand, decaps, lambda _: kem.private_key_size)


def kyber_py_kem(algorithm: str) -> Kem:
    module = "kyber_py.ml_kem" if algorithm.startswith("ML-KEM") else "kyber_py.kyber"
    kem = getattr(import_module(module), algorithm.replace("-", "_"))
    return Kem(lambda _: kem.keygen(), lambda _, public: kem.encaps(public), kem.decaps, len, 4)


def x25519_kem() -> Kem:
    """The ciphertext is the sender's own new public key."""

    def keygen(seed: bytes) -> tuple[bytes, x25519.X25519PrivateKey]:
        key = x25519.X25519PrivateKey.from_private_bytes(seed[:32])
        return key.public_key().public_bytes_raw(), key

    def decaps(key: x25519.X25519PrivateKey, share: bytes) -> bytes:
        return key.exchange(x25519.X25519PublicKey.from_public_bytes(share))

    def encaps(seed: bytes, public: bytes) -> tuple[bytes, bytes]:
        share, key = keygen(seed)
        return decaps(key, public), share

    return Kem(keygen, encaps, decaps, lambda key: len(key.private_bytes_raw()))


def rsa_kem() -> Kem:
    """The secret travels under RSA-OAEP."""
    oaep = padding.OAEP(padding.MGF1(SHA256()), SHA256(), None)

    def keygen(_: bytes) -> tuple[bytes, rsa.RSAPrivateKey]:
        key = rsa.generate_private_key(65537, 3072)
        return key.public_key().public_bytes(Encoding.DER, PublicFormat.PKCS1), key

    def encaps(secret: bytes, public: bytes) -> tuple[bytes, bytes]:
        key = load_der_public_key(public)
        assert isinstance(key, rsa.RSAPublicKey)
        return secret, key.encrypt(secret, oaep)

    def private_size(key: rsa.RSAPrivateKey) -> int:
        return len(
            key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        )

    return Kem(keygen, encaps, lambda key, sent: key.decrypt(sent, oaep), private_size, 1)


@cache
def kems() -> dict[tuple[str, str], Kem]:
    """By implementation and algorithm."""
    pure = [f"{family}{size}" for family in ("ML-KEM-", "Kyber") for size in (512, 768, 1024)]
    ours = [*pure, *(f"{name}-90s" for name in pure if name.startswith("Kyber"))]
    backend = import_module("lanekem").backend()
    return {
        **{(f"lanekem {backend}", name): lanekem_kem(name) for name in ours},
        **{("kyber-py", name): kyber_py_kem(name) for name in pure},
        ("cryptography", "X25519"): x25519_kem(),
        ("cryptography", "RSA-3072"): rsa_kem(),
    }


@cache
def prepare(kem: Kem) -> tuple[dict[str, list[Callable[[], object]]], Sizes]:
    """Each operation's calls on different inputs, from exchanges that were checked."""
    calls: dict[str, list[Callable[[], object]]] = {"keygen": [], "encaps": [], "decaps": []}
    for _ in range(kem.inputs):
        seed, message = os.urandom(64), os.urandom(32)
        public, key = kem.keygen(seed)
        secret, ciphertext = kem.encaps(message, public)
        if kem.decaps(key, ciphertext) != secret:
            raise StudyError("the two sides of an exchange in Python got different secrets")
        calls["keygen"].append(partial(kem.keygen, seed))
        calls["encaps"].append(partial(kem.encaps, message, public))
        calls["decaps"].append(partial(kem.decaps, key, ciphertext))
    return calls, Sizes(len(public), kem.private_size(key), len(ciphertext))


def run_for(case: Case, duration_ms: int) -> "array[int]":
    """The time of each call, in nanoseconds."""
    calls, _ = prepare(kems()[case.implementation, case.algorithm])
    clock = time.perf_counter_ns
    moments = [clock()]
    end = moments[0] + duration_ms * 10**6
    for call in cycle(calls[case.operation]):
        call()
        moments.append(now := clock())
        if now >= end:
            break
    return array("q", map(int.__sub__, moments[1:], moments))


def measure(case: Case, duration_ms: int) -> Timing:
    if case.threads == 1:
        runs = [run_for(case, duration_ms)]
    else:
        # Forked, so that the workers have the prepared inputs and start together.
        with ProcessPoolExecutor(case.threads, multiprocessing.get_context("fork")) as pool:
            runs = list(pool.map(run_for, [case] * case.threads, [duration_ms] * case.threads))
    times = sorted(time for run in runs for time in run)
    return Timing(
        calls=len(times),
        elapsed_us=sum(times) // case.threads // 1000,
        min_ns=times[0],
        median_ns=times[len(times) // 2],
        p99_ns=times[len(times) * 99 // 100],
    )


def subjects() -> list[Subject]:
    return [Subject("Python", *names, prepare(kem)[1], measure) for names, kem in kems().items()]
