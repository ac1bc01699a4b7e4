import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def libdir(tmp_path_factory):
    """Where the library has been installed."""
    prefix = tmp_path_factory.mktemp("prefix")
    install = [os.environ["CMAKE"], "--install", os.environ["LANEKEM_C_BUILD"], "--prefix", prefix]
    subprocess.run(install, check=True)
    return next(prefix.rglob("liblanekem.a")).parent
