"""The network between one container and one service: a TCP proxy on loopback that can fail."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress

_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Link:
    """It passes everything on, except inside `cut`, `stalled` and `losing_answers`."""

    def __init__(self, service_port):
        self._service = ("127.0.0.1", service_port)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        self._requests_pass, self._answers_pass = threading.Event(), threading.Event()
        self._is_cut, self._sockets = False, set()
        self._release()
        _in_thread(self._accept)

    @contextmanager
    def cut(self):
        """Connections are reset, and so are new ones."""
        self._is_cut = True
        self._reset()
        yield
        self._is_cut = False

    @contextmanager
    def stalled(self):
        """Neither side hears anything. Afterwards all arrives, even from a sender that has given up."""
        self._requests_pass.clear()
        self._answers_pass.clear()
        yield
        self._release()

    @contextmanager
    def losing_answers(self):
        """The service does as it is asked, and the sender never learns of it."""
        self._answers_pass.clear()
        yield
        self._reset()
        self._release()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._reset()
        self._release()

    def _release(self):
        self._requests_pass.set()
        self._answers_pass.set()

    def _reset(self):
        for end in self._sockets.copy():
            with suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_thread(self._connect, self._listener.accept()[0])

    def _connect(self, near):
        with near, suppress(OSError), socket.create_connection(self._service) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets.update((near, far))
            if not self._is_cut:
                requests = _in_thread(_forward, near, far, self._requests_pass)
                _forward(far, near, self._answers_pass)
                requests.join()
            self._sockets.difference_update((near, far))


def _forward(source, target, passes):
    with suppress(OSError):
        while chunk := source.recv(2**17):
            passes.wait()
            target.sendall(chunk)
    passes.wait()  # The news that a side has gone is held too.
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _in_thread(task, *arguments):
    thread = threading.Thread(target=task, args=arguments, daemon=True)
    thread.start()
    return thread
