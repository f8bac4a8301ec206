"""A proxy on loopback that holds each request back, and so stands in for a distant server."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .machine import LOOPBACK, free_port


class Link:
    def __init__(self, target_port: int, delay_ms: float, port: int) -> None:
        self.port = port
        self.bytes_sent = 0
        # Its connections are cut once, when they have sent this much.
        self.breaks_at_bytes: int | None = None
        self._target_port = target_port
        self._delay_s = delay_ms / 1000

    async def serve(self, is_listening: threading.Event, is_over: threading.Event) -> None:
        server = await asyncio.start_server(self._connect, LOOPBACK, self.port)
        is_listening.set()
        await asyncio.to_thread(is_over.wait)
        server.close()

    async def _connect(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection(LOOPBACK, self._target_port)
        held: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(64)

        async def take_requests() -> None:
            while chunk := await from_client.read(1 << 18):
                self.bytes_sent += len(chunk)
                if self.breaks_at_bytes is not None and self.bytes_sent >= self.breaks_at_bytes:
                    self.breaks_at_bytes = None
                    break
                await held.put((time.monotonic() + self._delay_s, chunk))
            await held.put((0, b""))

        async def pass_requests_on() -> None:
            while (request := await held.get())[1]:
                await asyncio.sleep(request[0] - time.monotonic())
                to_server.write(request[1])
                await to_server.drain()
            to_server.close()

        async def pass_replies_on() -> None:
            while chunk := await from_server.read(1 << 18):
                to_client.write(chunk)
                await to_client.drain()
            to_client.close()

        with suppress(ConnectionError, asyncio.CancelledError):
            await asyncio.gather(take_requests(), pass_requests_on(), pass_replies_on())
        to_client.close()
        to_server.close()


@contextmanager
def distant(target_port: int, delay_ms: float, port: int | None = None) -> Iterator[Link]:
    link = Link(target_port, delay_ms, port or free_port())
    is_listening, is_over = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(link.serve(is_listening, is_over)))
    thread.start()
    try:
        if not is_listening.wait(10):
            raise RuntimeError("the proxy did not start")
        yield link
    finally:
        is_over.set()
        thread.join()
