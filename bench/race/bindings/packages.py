"""The Python package against its peers, and against the same calls in C++.

The argument is the library that cpp_calls.cpp builds.
"""

import ctypes
import functools
import importlib
import os
import re
import statistics
import sys
import timeit
from collections.abc import Callable, Iterable
from typing import Any

# Imported by name, because only the race's own environment has them all.
lanekem = importlib.import_module("lanekem")
mlkem = importlib.import_module("mlkem")
pyca = importlib.import_module("cryptography.hazmat.primitives.asymmetric.mlkem")

WORKLOADS = ["generate", "import_enc", "encaps_held", "decaps_held", "keygen", "encaps", "decaps"]
INPUT_COUNT = 256
PASSES = int(os.environ.get("PASSES", "15"))
LEAST_RATIO = 6.0
MOST_OVERHEAD = 0.3

# For each library, a statement for each workload. `held`, `peer`, `seed`, `ek`, `dk` and `ct` are
# those of one input.
WITH_PYCA_CLASSES: list[str] = [
    "Private.generate().public_key().public_bytes_raw()",
    "Public.from_public_bytes(ek).encapsulate()",
    "peer.encapsulate()",
    "held.decapsulate(ct)",
]
ON_PQCRYPTO_BYTES = ["kem.keygen()", "kem.encaps(ek)", "kem.decaps(dk, ct)"]
STATEMENTS: dict[str, list[str]] = {
    "cryptography": [
        *WITH_PYCA_CLASSES,
        *WITH_PYCA_CLASSES[:2],
        "Private.from_seed_bytes(seed).decapsulate(ct)",
    ],
    "mlkem": [
        "kem.key_gen()[0].to_bytes()",
        "kem.encaps(Public.from_bytes(ek))",
        "kem.encaps(peer)",
        "kem.decaps(held, ct)",
        "kem.key_gen()[0].to_bytes()",
        "kem.encaps(Public.from_bytes(ek))",
        "kem.decaps(Private.from_bytes(dk), ct)",
    ],
    # It has no held keys, so its calls on bytes stand for both.
    "pqcrypto": [*ON_PQCRYPTO_BYTES[:2], *ON_PQCRYPTO_BYTES[1:], *ON_PQCRYPTO_BYTES],
    "lanekem": [
        *WITH_PYCA_CLASSES,
        "kem.keygen()",
        "kem.encapsulate(ek)",
        "kem.decapsulate(dk, ct)",
    ],
}
PEERS = ["cryptography", "mlkem", "pqcrypto"]


def names_for(library: str, size: int, seeds: list[bytes]) -> dict[str, Any]:
    """What a library's statements need, once it has been seen to agree with lanekem."""
    ours = lanekem.Algorithm(f"ML-KEM-{size}")
    if library == "mlkem":
        kem = mlkem.ML_KEM(getattr(mlkem.ParameterSet, f"ML_KEM_{size}"))
        private, public = mlkem.DecapsKey, mlkem.EncapsKey
    elif library == "pqcrypto":
        kem, private, public = importlib.import_module(f"pqcrypto.kem.ml_kem_{size}"), None, None
    else:
        kem, module = ours, lanekem if library == "lanekem" else pyca
        private, public = (
            getattr(module, f"MLKEM{size}{kind}Key") for kind in ("Private", "Public")
        )

    names: dict[str, Any] = {"kem": kem, "Private": private, "Public": public, "inputs": []}
    for seed in seeds:
        ek, dk = ours.keygen_derand(seed)
        secret, ct = ours.encapsulate(ek)
        held = peer = None
        if library == "mlkem":
            held, peer = private.from_bytes(dk), public.from_bytes(ek)
        elif library != "pqcrypto":
            held, peer = private.from_seed_bytes(seed), public.from_public_bytes(ek)
        one = {"held": held, "peer": peer, "seed": seed, "ek": ek, "dk": dk, "ct": ct}
        if eval(STATEMENTS[library][-1], names, one) != secret:
            sys.exit(f"{library} gives another secret")
        names["inputs"].append(one)
    return names


def one_pass(statement: str, names: dict[str, Any]) -> Callable[[], float]:
    # The loop touches only the variables that the statement uses, as the C++ one does.
    used = [name for name in names["inputs"][0] if re.search(rf"\b{name}\b", statement)]
    rows = [tuple(one[name] for name in used) for one in names["inputs"]]
    loop = f"for [{', '.join(used)}] in rows: {statement}"
    timer = timeit.Timer(loop, globals={**names, "rows": rows})
    return lambda: timer.timeit(1)


def medians(entries: dict[str, Callable[[], float]]) -> dict[str, float]:
    """Microseconds per call. The entries take turns."""
    times = [[entry() for entry in entries.values()] for _ in range(PASSES)]
    columns = zip(entries, zip(*times, strict=True), strict=True)
    return {name: statistics.median(column) / INPUT_COUNT * 1e6 for name, column in columns}


def print_row(label: str, cells: Iterable[str | float]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells)
    print(f"{label:<26}" + "".join(f"{text:>13}" for text in texts))


def race(size: int, cpp: ctypes.CDLL) -> None:
    seeds = [os.urandom(64) for _ in range(INPUT_COUNT)]
    names = {library: names_for(library, size, seeds) for library in STATEMENTS}
    columns, ratios, overheads = [], [], []
    for workload in range(len(WORKLOADS)):
        entries = {
            library: one_pass(statements[workload], names[library])
            for library, statements in STATEMENTS.items()
        }
        times = medians(entries)
        ratios.append(min(times[peer] for peer in PEERS) / times["lanekem"])

        # The difference is small, so it gets more passes, and no peer between the two sides.
        cpp_pass = timeit.Timer(
            functools.partial(cpp.race_cpp_pass, size, ctypes.c_size_t(workload))
        )
        differences = [entries["lanekem"]() - cpp_pass.timeit(1) for _ in range(4 * PASSES)]
        overheads.append(statistics.median(differences) / INPUT_COUNT * 1e6)
        columns.append(times)

    print()
    print_row(f"ML-KEM-{size}, microseconds", WORKLOADS)
    for library in STATEMENTS:
        print_row(library, (column[library] for column in columns))
    print_row("fastest peer / lanekem", ratios)
    print_row("target", (f"{'MISSED ' * (r < LEAST_RATIO)}{LEAST_RATIO:.2f}" for r in ratios))
    print_row("lanekem - C++", overheads)
    print_row(
        "target", (f"{'MISSED ' * (o > MOST_OVERHEAD)}{MOST_OVERHEAD:.2f}" for o in overheads)
    )


if __name__ == "__main__":
    for parameter_set in (768, 1024):
        race(parameter_set, ctypes.CDLL(sys.argv[1]))
