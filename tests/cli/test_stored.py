"""Files that release 0.1.0 wrote, with public test keys. Every later release must open them.

Add to them, but never remake them.
"""

from pathlib import Path

import pytest
from helpers import lanekem

STORED = Path(__file__).parent / "stored"
PLAINTEXT = b"Sealed by lanekem 0.1.0.\n"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ml-kem-768", ""),
        ("x-wing", ""),
        ("ml-kem-512-both", "--aead AES-128-GCM --info stored"),
        ("ml-kem-1024-password", "--kdf HKDF-SHA384 --aead ChaCha20-Poly1305 --aad stored"),
    ],
)
def test_stored_messages_open(name, options):
    files = (STORED / f"{name}.key", STORED / f"{name}.sealed")
    opened = lanekem("open", *files, *options.split(), "--password-file", "-", stdin=b"stored")
    assert opened == PLAINTEXT


def test_a_stored_public_key_is_still_that_of_its_private_key():
    assert lanekem("pubkey", STORED / "x-wing.key") == (STORED / "x-wing.pub").read_bytes()


def test_a_stored_kyber_seed_gives_the_same_secret():
    secret = lanekem("decaps", "-a", "Kyber768", STORED / "kyber768.key", STORED / "kyber768.ct")
    assert secret == (STORED / "kyber768.secret").read_bytes()
