"""Handshakes that carry data, with peers that have their own ML-KEM."""

import pytest
from peers import assert_carried_data
from wire import GROUP_IDS, X25519_ID

HYBRIDS = [group for group in GROUP_IDS if not group.startswith("MLKEM")]
retries = pytest.mark.parametrize("retry", [False, True], ids=["direct", "retry"])


def check(identity, client, server, group, first_offer=None):
    """The server knows only `group`, so a client's share for `first_offer` makes it ask again."""
    with server.serve(identity, group) as port:
        relay = client.converse(identity, f"{first_offer}:{group}" if first_offer else group, port)
    assert_carried_data(relay)
    assert relay.group == GROUP_IDS[group]
    assert relay.retried == bool(first_offer)


@retries
@pytest.mark.parametrize("group", GROUP_IDS)
def test_client_of_openssl_4(identity, ours, plain_4, group, retry):
    check(identity, ours, plain_4, group, retry and "X25519")


@retries
@pytest.mark.parametrize("group", GROUP_IDS)
def test_server_of_openssl_4(identity, ours, plain_4, group, retry):
    check(identity, plain_4, ours, group, retry and "X25519")


@retries
@pytest.mark.parametrize("group", HYBRIDS)
def test_client_of_go(identity, system, go, group, retry):
    check(identity, system, go, group, retry and "X25519")


@pytest.mark.parametrize("group", HYBRIDS)
def test_server_of_go(identity, system, go, group):
    check(identity, go, system, group)


# Go's first share is for X25519MLKEM768 whenever it offers that group, so no retry can lead to it.
@pytest.mark.parametrize("group", ["SecP256r1MLKEM768", "SecP384r1MLKEM1024"])
def test_server_of_go_after_a_retry(identity, system, go, group):
    check(identity, go, system, group, "X25519MLKEM768")


def test_the_configuration_alone_selects_the_hybrid(identity, ours, plain_4):
    for client, server in [(ours, plain_4), (plain_4, ours)]:
        with server.serve(identity, None) as port:
            relay = client.converse(identity, None, port)
        assert_carried_data(relay)
        assert (relay.group, relay.retried) == (GROUP_IDS["X25519MLKEM768"], False)


def test_peers_without_ml_kem_still_connect(identity, ours, plain_system):
    with plain_system.serve(identity, "X25519") as port:
        as_client = ours.converse(identity, None, port)
    with ours.serve(identity, None) as port:
        as_server = plain_system.converse(identity, "X25519", port)
    for relay in (as_client, as_server):
        assert_carried_data(relay)
        assert relay.group == X25519_ID


def test_tls_1_2_still_works(identity, ours):
    with ours.serve(identity, None) as port:
        relay = ours.converse(identity, None, port, "-tls1_2")
    assert_carried_data(relay)
    assert not relay.server.hellos[0].share


def test_a_resumed_session_makes_a_new_exchange(identity, ours, tmp_path):
    pre_shared_key = 41
    session = tmp_path / "session.pem"
    with ours.serve(identity, None) as port:
        ours.converse(identity, None, port, "-sess_out", session)
        relay = ours.converse(identity, None, port, "-sess_in", session)
    assert_carried_data(relay)
    assert pre_shared_key in relay.server.hellos[0].extensions
    assert relay.group == GROUP_IDS["X25519MLKEM768"]
