"""The helper: a process beside a worker, for definers and workloads. Each request and each reply is a line."""

import os

from . import dispatch

CHANNEL = 3
SHARED_MEMORY = 4


def serve() -> None:
    for descriptor in (CHANNEL, SHARED_MEMORY):
        os.set_inheritable(descriptor, False)
    with open(CHANNEL, "rb", closefd=False) as requests, open(CHANNEL, "wb", closefd=False) as replies:
        for line in requests:
            function, arguments = line.decode().split(" ", 1)
            replies.write(dispatch.answer(function, arguments)[0] + b"\n")
            replies.flush()
