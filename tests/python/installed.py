"""Run by check-install, in an environment that holds lanekem and nothing else."""

import importlib.metadata
import sys


def forbid_downloads_and_builds(event, _arguments):
    assert not event.startswith(("socket.", "subprocess.", "os.system", "os.exec")), event


sys.addaudithook(forbid_downloads_and_builds)
lanekem = importlib.import_module("lanekem")

assert lanekem.__file__.startswith(sys.prefix)
assert lanekem.__version__ == importlib.metadata.version("lanekem")
for kem in lanekem.algorithms():
    key = kem.generate()
    secret, ciphertext = key.public_key().encapsulate()
    assert key.decapsulate(ciphertext) == secret

key = lanekem.Algorithm("X-Wing").generate()
stored = lanekem.load_private_key(key.serialize(password="secret"), "secret")
assert lanekem.open(stored, lanekem.seal(key.public_key(), b"message")) == b"message"
