"""Plans the runs, makes those that are missing, and keeps each as it ends."""

import fcntl
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from . import files, machine
from .records import OPERATIONS, Case, Host, Run, Setup, StudyError
from .subject import Subject

# Scaling depends on the machine and hardly on the set, so it is measured on these alone.
SCALED_ALGORITHMS = ("ML-KEM-768", "X25519")


def thread_counts(cores: int) -> list[int]:
    return sorted({2**i for i in range(cores.bit_length())} | {cores})


def plan(subjects: Sequence[Subject], cores: int) -> dict[Case, Subject]:
    return {
        Case(
            subject.language, subject.implementation, subject.algorithm, operation, threads
        ): subject
        for subject in subjects
        for operation in OPERATIONS
        for threads in thread_counts(cores if subject.algorithm in SCALED_ALGORITHMS else 1)
    }


def file_name(setup: Setup, host: Host) -> str:
    words = re.findall(r"[A-Za-z0-9]+", f"{setup.machine} {setup.label}")
    rank = f"-rank{host.rank}" if setup.ranks > 1 else ""
    return f"{'-'.join(words)[:60] or 'machine'}{rank}-{machine.digest(setup)}.csv"


def run_study(
    cases: dict[Case, Subject], repeats: int, setup: Setup, host: Host, directory: Path
) -> Path:
    path = directory / file_name(setup, host)
    directory.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.stem}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise StudyError(f"another study is writing {path}") from error
        runs = files.read_runs(path) if path.exists() else []
        done = Counter(run.case for run in runs if run.setup == setup)
        # Each case takes its turn in every round, so that a warming machine slows all alike.
        missing = [case for round_ in range(repeats) for case in cases if done[case] <= round_]

        total = repeats * len(cases)
        minutes = len(missing) * setup.duration_ms / 60_000
        print(
            f"{path}: {len(missing)} of {total} runs to go, at least {minutes:.1f} minutes",
            flush=True,
        )
        # The bar's own thread is kept from starting, since the Python subjects fork.
        tqdm.monitor_interval = 0
        with tqdm(
            missing,
            total=total,
            initial=total - len(missing),
            unit="run",
            smoothing=0,
            mininterval=1,
            disable=host.rank != 0,
        ) as progress:
            for case in progress:
                timing = cases[case].measure(case, setup.duration_ms)
                runs.append(Run(setup, host, case, cases[case].sizes, timing))
                files.write_runs(path, runs)
    return path
