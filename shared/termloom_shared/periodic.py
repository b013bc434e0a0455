import logging
import threading
import time
from collections.abc import Callable

log = logging.getLogger(__name__)


def every(seconds: float, chore: Callable[[], object]) -> None:
    """Repeats the chore on a thread of its own for as long as the process lives, whatever it raises."""

    def repeat() -> None:
        while True:
            time.sleep(seconds)
            try:
                chore()
            except Exception as error:
                log.warning("%s failed: %s", chore.__qualname__, error)

    threading.Thread(target=repeat, name=chore.__qualname__, daemon=True).start()
