import pytest
from samples import SIZES
from study import interpreted, native
from study.records import OPERATIONS, Case, StudyError


@pytest.fixture(scope="module")
def library():
    program, ours = (
        native.built("path-of-measure"),
        native.built("path-of-ml_kem", "KEM=ml_kem_768"),
    )
    return native.Library(program, ours, "portable")


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_library_is_measured_and_its_keccak_found(library, operation):
    (subject,) = library.subjects("C++", "lanekem portable")
    assert (subject.algorithm, subject.sizes) == ("ML-KEM-768", SIZES)
    timing = subject.measure(Case("C++", "lanekem portable", "ML-KEM-768", operation, 2), 100)
    assert timing.calls >= 2
    assert timing.elapsed_us >= 100_000
    assert 0 < timing.min_ns <= timing.median_ns <= timing.p99_ns
    assert 0 < timing.keccak_percent < 100


def test_a_backend_that_is_not_in_use_is_not_measured(library):
    assert library.subjects("C++", "lanekem avx2") == []
    with pytest.raises(StudyError, match="lanekem avx2 has no ML-KEM-768"):
        library.measure(Case("C++", "lanekem avx2", "ML-KEM-768", "keygen", 1), 1)


@pytest.mark.parametrize(
    ("kem", "ciphertext_bytes"),
    [
        (interpreted.kyber_py_kem("Kyber512"), 768),
        (interpreted.x25519_kem(), 32),
        (interpreted.rsa_kem(), 384),
    ],
)
def test_a_python_peer_completes_its_exchanges(kem, ciphertext_bytes):
    calls, sizes = interpreted.prepare(kem)
    assert sizes.ciphertext_bytes == ciphertext_bytes
    assert len(calls["decaps"][0]()) == 32
