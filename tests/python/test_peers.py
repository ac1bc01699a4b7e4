"""The same bytes and the same exceptions as pyca/cryptography and kyber-py."""

import copy
import pickle

import lanekem
import pytest
from cryptography.hazmat.primitives import hpke, serialization
from cryptography.hazmat.primitives.asymmetric import mlkem as pyca
from hypothesis import given, settings
from hypothesis import strategies as st
from kyber_py import kyber, ml_kem


def exactly(size):
    return st.binary(min_size=size, max_size=size)


def flip(data, bit):
    changed = bytearray(data)
    changed[bit // 8 % len(data)] ^= 1 << bit % 8
    return bytes(changed)


def classes(module, size):
    return getattr(module, f"MLKEM{size}PrivateKey"), getattr(module, f"MLKEM{size}PublicKey")


def outcome(call, *arguments):
    try:
        result = call(*arguments)
    except Exception as error:
        return type(error)
    return result if isinstance(result, bytes | bool) else "an object"


bits = st.integers(0, 8 * 1568)
pyca_sizes = pytest.mark.parametrize("size", [768, 1024])
every_size = pytest.mark.parametrize("size", [512, 768, 1024])


@pyca_sizes
@given(seed=exactly(64), bit=bits)
def test_exchanges_with_pyca(size, seed, bit):
    ours, theirs = (classes(module, size)[0].from_seed_bytes(seed) for module in (lanekem, pyca))
    assert ours.private_bytes_raw() == theirs.private_bytes_raw()
    assert ours.public_key().public_bytes_raw() == theirs.public_key().public_bytes_raw()
    for sender, receiver in ((ours, theirs), (theirs, ours)):
        secret, ciphertext = sender.public_key().encapsulate()
        assert (type(secret), type(ciphertext)) == (bytes, bytes)
        assert receiver.decapsulate(ciphertext) == secret
        damaged = flip(ciphertext, bit)
        assert ours.decapsulate(damaged) == theirs.decapsulate(damaged) != secret


@pyca_sizes
@settings(max_examples=60)
@given(position=st.integers(0, 767), value=st.integers(3326, 3332) | st.integers(0, 4095))
def test_accepts_the_public_keys_that_pyca_does(size, position, value):
    raw = classes(lanekem, size)[0].from_seed_bytes(bytes(64)).public_key().public_bytes_raw()
    number = int.from_bytes(raw, "little") & ~(4095 << 12 * position) | value << 12 * position
    changed = number.to_bytes(len(raw), "little")
    for module in (lanekem, pyca):
        result = outcome(classes(module, size)[1].from_public_bytes, changed)
        assert result == ("an object" if value < 3329 else ValueError)


@pyca_sizes
@pytest.mark.parametrize(
    "expression",
    [
        "Private()",
        "Public()",
        "Private.from_seed_bytes(seed[:63])",
        "Private.from_seed_bytes(seed + seed)",
        "Private.from_seed_bytes('a' * 64)",
        "Private.from_seed_bytes(None)",
        "Private.from_seed_bytes(list(seed))",
        "Private.from_seed_bytes(memoryview(seed + seed)[::2])",
        "Private.from_seed_bytes(data=bytearray(seed)).private_bytes_raw()",
        "Public.from_public_bytes(b'')",
        "Public.from_public_bytes(data=memoryview(public.public_bytes_raw())) == public",
        "key.decapsulate(bytes(32))",
        "key.decapsulate(ciphertext=bytes(len(public.encapsulate()[1])))",
        "key.decapsulate('text')",
        "isinstance(Private.generate(), Private) and isinstance(public, Public)",
        "isinstance(key, Public)",
        "type(public.encapsulate()) is tuple",
        "public == key.public_key()",
        "public != Private.generate().public_key()",
        "public == public.public_bytes_raw()",
        "public == None",
        "public < public",
        "key == Private.from_seed_bytes(seed)",
        "key in {key}",
        "copy.copy(key) is copy.deepcopy(key) is key",
        "copy.copy(public) == copy.deepcopy(public) == public",
        "pickle.dumps(key)",
    ],
)
def test_behaves_like_pyca(size, expression):
    def evaluate(module):
        private, public = classes(module, size)
        seed = bytes(range(64))
        key = private.from_seed_bytes(seed)
        names = {"Private": private, "Public": public, "seed": seed, "key": key}
        return outcome(
            eval, expression, {**names, "public": key.public_key(), "copy": copy, "pickle": pickle}
        )

    assert evaluate(lanekem) == evaluate(pyca) is not NameError


@every_size
@settings(max_examples=8)
@given(seed=exactly(64), m=exactly(32), bit=bits)
def test_equals_kyber_py_on_ml_kem(size, seed, m, bit):
    kem, peer = lanekem.Algorithm(f"ML-KEM-{size}"), getattr(ml_kem, f"ML_KEM_{size}")
    ek, dk = kem.keygen_derand(seed)
    assert (ek, dk) == peer.key_derive(seed)
    secret, ciphertext = kem.encapsulate_derand(m, ek)
    assert (secret, ciphertext) == peer._encaps_internal(ek, m)
    damaged = flip(ciphertext, bit)
    assert kem.decapsulate(dk, damaged) == peer.decaps(dk, damaged)


@every_size
@settings(max_examples=8)
@given(seed=exactly(64), length=st.integers(1, 400))
def test_kyber_py_reads_the_same_long_key(size, seed, length):
    key = lanekem.Algorithm(f"Kyber{size}").from_seed_bytes(seed)
    secret, ciphertext = key.public_key().encapsulate_long(length)
    peer = getattr(kyber, f"Kyber{size}")
    assert secret == peer.decaps(key.private_bytes_expanded(), ciphertext, length)
    assert secret == key.decapsulate_long(ciphertext, length)


@pyca_sizes
@pytest.mark.parametrize("encoding", ["PEM", "DER"])
def test_exchanges_key_files_with_pyca(size, encoding):
    theirs = classes(pyca, size)[0].generate()
    chosen = getattr(serialization.Encoding, encoding)
    encrypted = serialization.BestAvailableEncryption("pässword".encode())
    file = theirs.private_bytes(chosen, serialization.PrivateFormat.PKCS8, encrypted)
    ours = lanekem.load_private_key(file, "pässword")
    assert type(ours) is classes(lanekem, size)[0]

    load = getattr(serialization, f"load_{encoding.lower()}_private_key")
    assert load(ours.serialize(encoding), None).private_bytes_raw() == theirs.private_bytes_raw()
    file = theirs.public_key().public_bytes(chosen, serialization.PublicFormat.SubjectPublicKeyInfo)
    assert ours.public_key().serialize(encoding) == file
    assert lanekem.load_public_key(file) == ours.public_key()


@pyca_sizes
@given(seed=exactly(64), text=st.binary(), info=st.binary())
def test_exchanges_sealed_messages_with_pyca(size, seed, text, info):
    ours, theirs = (classes(module, size)[0].from_seed_bytes(seed) for module in (lanekem, pyca))
    suite = hpke.Suite(
        getattr(hpke.KEM, f"MLKEM{size}"), hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM
    )
    assert lanekem.open(ours, suite.encrypt(text, theirs.public_key(), info), info=info) == text
    assert suite.decrypt(lanekem.seal(ours.public_key(), text, info=info), theirs, info) == text
