import time


def eventually(condition, seconds=30, pause=0.1):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(pause)
    return value
