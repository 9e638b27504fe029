"""Gives each Slurm step a block of ports. All its tasks must arrive at the same block, each on its own."""

import contextlib
import socket
import threading
import time

from legacy_train.tools.launch.local import PORTS

_BLOCK = 16
_BLOCKS = 743  # a prime, so that neither the steps of a job nor jobs with near numbers meet
_STEP_STRIDE = 101
_MOST_TRIES = 100


def first_port(job: int, step: int, counts: list[int]) -> int:
    """`counts` has the number of tasks on each node. On a single node, a block that another step holds is passed over.

    Tasks on several nodes cannot see each other's claims, so they always take the first choice.
    """
    blocks_needed = -(-max(counts) // _BLOCK)
    for attempt in range(_BLOCKS):
        block = (job * blocks_needed + step * _STEP_STRIDE + attempt) % _BLOCKS
        wanted = range(block, block + blocks_needed)
        if len(counts) > 1 or all(_claim(one, f"{job}.{step}") for one in wanted):
            return PORTS[0] + block * _BLOCK
    raise ValueError("every block of ports on this node is taken. Give --port.")


def _claim(block: int, owner: str) -> bool:
    """The claim is a socket without a file, which every user of the node sees and which ends with its process."""
    name = f"\0legacy-train-ports-{block}"
    claim = socket.socket(socket.AF_UNIX)
    for _ in range(_MOST_TRIES):
        with contextlib.suppress(OSError):
            claim.bind(name)
            claim.listen()
            threading.Thread(target=_tell_owner, args=(claim, owner), daemon=True).start()
            return True
        # The holder may be between its bind and its listen, or may just have ended.
        with contextlib.suppress(ConnectionError), socket.socket(socket.AF_UNIX) as question:
            question.settimeout(10)
            try:
                question.connect(name)
                answer = question.recv(64)
            except TimeoutError:  # a suspended job
                answer = b""
            claim.close()
            return answer == owner.encode()
        time.sleep(0.01)
    claim.close()
    return False


def _tell_owner(claim: socket.socket, owner: str) -> None:
    while True:
        with contextlib.suppress(ConnectionError), claim.accept()[0] as asker:
            asker.sendall(owner.encode())
