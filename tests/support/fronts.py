"""A proxy on loopback, as a cloud puts in front of a service. It can end TLS, and it can fail."""

import asyncio
import ssl
import subprocess
import threading
from contextlib import suppress
from functools import cache


def certificate(folder):
    """For 127.0.0.1, and its own authority. Returns the paths of it and of its key."""
    paths = folder / "certificate.pem", folder / "key.pem"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-days",
        "2",
        "-subj",
        "/CN=127.0.0.1",
    ]
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run([*command, *names], check=True, capture_output=True)
    return paths


@cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _await(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, _loop()).result()


class Front:
    def __init__(self, backend=None, tls=None, protocol="h2"):
        """`backend` is unix:PATH or 127.0.0.1:PORT; while it is None, connections are closed at once."""
        self.backend = backend
        self.loses_replies = False
        self.connections = 0
        self._writers = set()
        context = tls and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if context:
            context.load_cert_chain(*tls)
            context.set_alpn_protocols([protocol])
        self._server = _await(asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context))
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def cut(self):
        """Breaks every connection."""
        _await(self._cut())

    def close(self):
        _loop().call_soon_threadsafe(self._server.close)
        self.cut()

    async def _cut(self):
        for writer in list(self._writers):
            writer.transport.abort()
        self.loses_replies = False

    async def _serve(self, reader, writer):
        self.connections += 1
        writers = {writer}
        with suppress(OSError):
            if backend := self.backend:
                if backend.startswith("unix:"):
                    replies, requests = await asyncio.open_unix_connection(backend.removeprefix("unix:"))
                else:
                    replies, requests = await asyncio.open_connection("127.0.0.1", int(backend.rpartition(":")[2]))
                writers.add(requests)
                self._writers |= writers
                await asyncio.gather(self._pass(reader, requests), self._pass(replies, writer, is_reply=True))
        self._writers -= writers
        if len(writers) == 1:  # closing TLS politely would keep the client waiting
            writer.transport.abort()

    async def _pass(self, reader, writer, is_reply=False):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if not (is_reply and self.loses_replies):
                    writer.write(data)
                    await writer.drain()
        writer.close()
