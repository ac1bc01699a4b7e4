"""A damaged key share ends its handshake with an alert, and nothing else."""

import pytest
from peers import assert_carried_data
from wire import GROUP_IDS, ILLEGAL_PARAMETER

POINT_SIZES = {"SecP256r1MLKEM768": 65, "SecP384r1MLKEM1024": 97}
P = 2**255 - 19
# The u-coordinates that give an all-zero result, with their other encodings.
LOW_ORDER = [
    u + top_bit
    for top_bit in (0, 2**255)
    for u in (
        0,
        1,
        P - 1,
        P,
        P + 1,
        325606250916557431795983626356110631294008115727848805560023387167927233504,
        39382357235489614581723060781553021112529911719440698176882885853963445705823,
    )
]


def replacing(start, data):
    return lambda share: share[:start] + data + share[start:][len(data) :]


def with_coefficient(start, value):
    """Sets the 12 bits at a byte offset."""

    def damage(share):
        word = int.from_bytes(share[start : start + 2], "little") & 0xF000 | value
        return replacing(start, word.to_bytes(2, "little"))(share)

    return damage


def damages_to_either_share(group):
    damages = {
        "short": lambda share: share[:-1],
        "long": lambda share: share + b"\0",
        "one byte": lambda share: share[:1],
    }
    if group == "X25519MLKEM768":
        damages |= {f"low order {u:x}": replacing(-32, u.to_bytes(32, "little")) for u in LOW_ORDER}
    if size := POINT_SIZES.get(group):
        damages |= {
            "off the curve": lambda share: replacing(1, bytes([share[1] ^ 1]))(share),
            "coordinates out of range": replacing(1, b"\xff" * (size - 1)),
            "at infinity": replacing(0, bytes(size)),
            # X9.62's third point format, of the same length, which libcrypto would accept.
            "not uncompressed": lambda share: bytes([6 + share[size - 1] % 2]) + share[1:],
        }
    return damages


@pytest.mark.parametrize("group", GROUP_IDS)
def test_the_server_refuses_and_goes_on(identity, ours, group):
    start = POINT_SIZES.get(group, 0)
    damages = damages_to_either_share(group) | {
        "coefficient 3329": with_coefficient(start, 3329),
        "coefficient 4095": with_coefficient(start + 765, 4095),
    }
    with ours.serve(identity, group) as port:
        for name, damage in damages.items():
            relay = ours.converse(identity, group, port, damage_client=damage)
            assert (relay.server.alerts, relay.server.hellos) == ([ILLEGAL_PARAMETER], []), name
        assert_carried_data(ours.converse(identity, group, port, damage_client=bytes))


@pytest.mark.parametrize("group", GROUP_IDS)
def test_the_client_refuses(identity, ours, group):
    with ours.serve(identity, group) as port:
        for name, damage in damages_to_either_share(group).items():
            relay = ours.converse(identity, group, port, damage_server=damage)
            # libssl chooses this alert, whatever the provider's reason.
            assert len(relay.client.alerts) == 1, name
            assert b":lanekem:" in relay.result.stderr, name
            assert not relay.result.stdout, name
        assert_carried_data(ours.converse(identity, group, port, damage_server=bytes))
