"""A loopback relay between a test's client and its server.

It reads the unencrypted start of a TLS 1.3 handshake, so that what was negotiated is taken from the
wire and not from a peer's word, and it can damage a key share on the way.
"""

import contextlib
import hashlib
import io
import socket
import threading

ALERT, HANDSHAKE = 21, 22
CLIENT_HELLO, SERVER_HELLO = 1, 2
KEY_SHARE = 51
RETRY_RANDOM = hashlib.sha256(b"HelloRetryRequest").digest()
ILLEGAL_PARAMETER = 47
TIMEOUT = 60

GROUP_IDS = {
    "X25519MLKEM768": 0x11EC,
    "SecP256r1MLKEM768": 0x11EB,
    "SecP384r1MLKEM1024": 0x11ED,
    "MLKEM512": 0x0200,
    "MLKEM768": 0x0201,
    "MLKEM1024": 0x0202,
}
X25519_ID = 0x001D


def read_number(stream, width):
    return int.from_bytes(stream.read(width), "big")


def read_vector(stream, width):
    return stream.read(read_number(stream, width))


def vector(data, width):
    return len(data).to_bytes(width, "big") + data


class Hello:
    """A ClientHello or a ServerHello (RFC 8446, 4.1.2 and 4.1.3), seen as its first key share."""

    def __init__(self, message):
        stream = io.BytesIO(message)
        self.kind = read_number(stream, 1)
        self.is_retry = stream.read(3 + 2 + 32).endswith(RETRY_RANDOM)
        read_vector(stream, 1)  # the session id
        if self.kind == CLIENT_HELLO:
            read_vector(stream, 2)  # cipher suites
            read_vector(stream, 1)  # compression methods
        else:
            stream.read(3)
        self.head = message[4 : stream.tell()]
        end = read_number(stream, 2) + stream.tell()
        self.extensions = {}
        while stream.tell() < end:
            number = read_number(stream, 2)
            self.extensions[number] = read_vector(stream, 2)
        entry = io.BytesIO(self.extensions.get(KEY_SHARE, b""))
        if self.kind == CLIENT_HELLO:
            entry.read(2)  # the length of the list
        self.group = read_number(entry, 2)
        self.share = read_vector(entry, 2)

    def with_share(self, share):
        entry = self.group.to_bytes(2, "big") + vector(share, 2)
        changed = {KEY_SHARE: vector(entry, 2) if self.kind == CLIENT_HELLO else entry}
        extensions = b"".join(
            number.to_bytes(2, "big") + vector(data, 2)
            for number, data in (self.extensions | changed).items()
        )
        return bytes([self.kind]) + vector(self.head + vector(extensions, 2), 3)


class Side:
    """What one end sent in the clear. `damage` is applied to its key share."""

    def __init__(self, damage):
        self.damage = damage
        self.hellos = []
        self.alerts = []

    def forward(self, source, sink):
        with contextlib.suppress(ConnectionError), source.makefile("rb") as stream:
            while header := stream.read(3):
                body = self.observe(header[0], read_vector(stream, 2))
                sink.sendall(header + vector(body, 2))
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def observe(self, content_type, body):
        if content_type == ALERT and len(body) == 2:
            self.alerts.append(body[1])
        expects_hello = not self.hellos or self.hellos[-1].is_retry
        if content_type == HANDSHAKE and expects_hello:
            hello = Hello(body)
            self.hellos.append(hello)
            if self.damage:
                return hello.with_share(self.damage(hello.share))
        return body


class Relay:
    """Carries one connection from `port` to the server's port, while its `with` block runs."""

    def __init__(self, server_port, damage_client=None, damage_server=None):
        self.client, self.server = Side(damage_client), Side(damage_server)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(TIMEOUT)
        self.port = self.listener.getsockname()[1]
        self.thread = threading.Thread(target=self.carry, args=(server_port,), daemon=True)

    def carry(self, server_port):
        client, _ = self.listener.accept()
        with client, socket.create_connection(("127.0.0.1", server_port), TIMEOUT) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self.server.forward, args=(server, client), daemon=True)
            back.start()
            self.client.forward(client, server)
            back.join(TIMEOUT)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.thread.join(TIMEOUT)
        self.listener.close()

    @property
    def group(self):
        return self.server.hellos[-1].group

    @property
    def retried(self):
        return self.server.hellos[0].is_retry
