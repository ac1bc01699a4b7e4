"""Nothing is lost, half written, or released before it is verified."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from helpers import LANEKEM, attempt, key_pair, lanekem, refusal

PLAINTEXT = b"plaintext " * 200_000


@pytest.fixture(params=["unnamed files", "named temporary files"], autouse=True)
def file_system(request, monkeypatch):
    if request.param != "unnamed files":
        if "NO_UNNAMED_FILES" not in os.environ:
            pytest.skip("this build cannot preload a library")
        monkeypatch.setenv("LD_PRELOAD", os.environ["NO_UNNAMED_FILES"])
    return request.param


@pytest.fixture
def sealed():
    key_pair()
    Path("plain").write_bytes(PLAINTEXT)
    lanekem("seal", "pub.pem", "plain", "-o", "sealed")
    return Path("sealed").read_bytes()


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def names():
    return {path.name for path in Path().iterdir()}


def start(*arguments, given):
    """Returns once the command has read most of `given`, and waits for more."""
    process = subprocess.Popen([LANEKEM, *arguments], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdin.write(given)
    process.stdin.flush()
    return process


@pytest.mark.usefixtures("sealed")
def test_private_outputs_are_for_their_owner_alone():
    Path("old").touch(0o666)
    lanekem("keygen", "-fo", "old", umask=0)
    lanekem("open", "key.pem", "sealed", "-o", "opened", umask=0)
    lanekem("encaps", "pub.pem", "-o", "ct", "--secret", "secret", umask=0o022)
    with Path("redirected").open("wb") as stream:
        lanekem("keygen", "-o", "-", stdout=stream)
    assert {mode(name) for name in ["old", "opened", "secret", "redirected"]} == {0o600}
    assert mode("ct") == 0o644


def test_nothing_is_overwritten_without_force(sealed):
    key = Path("key.pem").read_bytes()
    assert "--force" in refusal("keygen", "-o", "key.pem")
    Path("dangling").symlink_to("absent")
    assert "--force" in refusal("keygen", "-o", "dangling")
    assert Path("key.pem").read_bytes() == key

    with start("open", "key.pem", "-", "-o", "late", given=sealed) as process:
        Path("late").write_text("made meanwhile")
        assert b"already exists" in process.communicate()[1]
    assert Path("late").read_text() == "made meanwhile"


@pytest.mark.usefixtures("sealed")
def test_force_replaces_in_place_and_through_a_link():
    before = names()
    Path("link").symlink_to("plain")
    lanekem("seal", "pub.pem", "plain", "-fo", "link")
    assert Path("link").is_symlink()
    lanekem("open", "key.pem", "plain", "-fo", "plain")
    assert Path("plain").read_bytes() == PLAINTEXT
    assert names() == before | {"link"}


@pytest.mark.parametrize("size", [100, len(PLAINTEXT)])
def test_a_bad_message_releases_nothing(size):
    key_pair()
    good = lanekem("seal", "pub.pem", "-", stdin=PLAINTEXT[:size])
    Path("kept").write_text("kept")
    for bad in [good[:-1], good + b"\0", good[:-20] + bytes([good[-20] ^ 1]) + good[-19:]]:
        Path("bad").write_bytes(bad)
        for source in ["-", "bad"]:
            for sink in ["-", "/dev/stdout", "new", "kept"]:
                line = refusal("open", "key.pem", source, "-fo", sink, stdin=bad)
                assert "changed or cut short, or sealed to another key" in line
    assert Path("kept").read_text() == "kept"


@pytest.mark.parametrize("command", ["seal pub.pem", "open key.pem"])
@pytest.mark.parametrize("signal_number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_no_partial_file(sealed, file_system, command, signal_number):
    before = names()
    with start(*command.split(), "-", "-o", "out", given=sealed[:-100]) as process:
        extra = names() - before
        assert len(extra) == (0 if file_system == "unnamed files" else 1)
        assert not any(b"plaintext" in Path(name).read_bytes() for name in extra)
        process.send_signal(signal_number)
        assert process.wait() == -signal_number
    # No program can tidy up after SIGKILL.
    assert names() - before == (extra if signal_number == signal.SIGKILL else set())


@pytest.mark.usefixtures("sealed")
def test_a_full_disk_leaves_no_partial_file():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    for command in [
        "seal pub.pem plain -o out",
        "open key.pem sealed -fo plain",
        "open key.pem sealed",
    ]:
        assert "cannot write" in refusal(*command.split(), preexec_fn=small_disk)
    assert Path("plain").read_bytes() == PLAINTEXT
    assert "No space left" in refusal("keygen", "-o", "/dev/full")
    assert "No space left" in refusal("encaps", "pub.pem", "-o", "ct", "--secret", "/dev/full")
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in refusal("list", stdout=full)


@pytest.mark.usefixtures("sealed")
def test_appending_to_the_input_is_refused():
    with Path("plain").open("ab") as stream:
        result = attempt(LANEKEM, "seal", "pub.pem", "plain", stdout=stream)
    assert b"is also standard output" in result.stderr
    assert Path("plain").read_bytes() == PLAINTEXT


def test_force_spares_a_key_that_comes_through_standard_input():
    key_pair()
    key = Path("key.pem").read_bytes()
    result = attempt("sh", "-c", '"$0" pubkey - -fo key.pem < key.pem', LANEKEM)
    assert b"cannot also be the output" in result.stderr
    assert Path("key.pem").read_bytes() == key


@pytest.mark.usefixtures("sealed")
@pytest.mark.parametrize("option", ["-o", "-fo"])
def test_dev_stdout_appends_where_the_shell_does(option):
    Path("log").write_bytes(b"kept ")
    with Path("log").open("ab") as stream:
        lanekem("open", "key.pem", "sealed", option, "/dev/stdout", stdout=stream)
    assert Path("log").read_bytes() == b"kept " + PLAINTEXT


def test_a_ciphertext_neither_carries_its_secret_nor_outlives_it():
    key_pair()
    assert "same place" in refusal("encaps", "pub.pem", "-o", "/dev/stdout")
    with Path("ct").open("wb") as stream:
        assert "same place" in refusal("encaps", "pub.pem", "-fo", "ct", stdout=stream)
    assert "No space left" in refusal("encaps", "pub.pem", "-o", "-", "--secret", "/dev/full")
    assert "too long" in refusal("encaps", "pub.pem", "-o", "n" * 300, "--secret", "secret")
    lanekem("encaps", "pub.pem", "-o", "/dev/null", stdout=subprocess.DEVNULL)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_secret_goes_to_another_user_s_pipe_only_by_force():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        lanekem("keygen", "-o", "pipe")
        os.chown("pipe", 1, 1)
        assert "another user's pipe" in refusal("keygen", "-o", "pipe")
        lanekem("keygen", "-fo", "pipe")
        assert reader.read().count(b"BEGIN PRIVATE KEY") == 2


def test_a_crash_would_write_no_core_file(sealed):
    with start("open", "key.pem", "-", "-o", "out", given=sealed) as process:
        limits = resource.prlimit(process.pid, resource.RLIMIT_CORE)
    assert limits == (0, 0)


def test_a_secret_never_goes_to_a_file_in_place_of_closed_standard_output():
    key_pair()
    line = refusal("encaps", "pub.pem", "-o", "ct", preexec_fn=lambda: os.close(1))
    assert "cannot write standard output" in line


def test_input_beyond_the_cipher_s_limit_is_refused_at_once():
    key_pair()
    with Path("sparse").open("wb") as stream:
        stream.truncate(2**36 + 2000)
    assert "AES-256-GCM allows" in refusal("seal", "pub.pem", "sparse", "-o", "/dev/null")
    assert "AES-256-GCM allows" in refusal("open", "key.pem", "sparse", "-o", "/dev/null")
    Path("sparse").unlink()


@pytest.mark.skipif("LANEKEM_SANITIZED" in os.environ, reason="the sanitizers map terabytes")
def test_memory_does_not_grow_with_the_file():
    def small_memory():
        resource.setrlimit(resource.RLIMIT_AS, (32 << 20, 32 << 20))

    key_pair()
    plaintext = bytes(48 << 20)
    sealed = lanekem("seal", "pub.pem", "-", stdin=plaintext, preexec_fn=small_memory)
    assert lanekem("open", "key.pem", "-", stdin=sealed, preexec_fn=small_memory) == plaintext
