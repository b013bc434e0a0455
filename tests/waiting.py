import time


def eventually(condition, seconds=30, pause=0.1):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(pause)
    return value


def eventually_none(find, seconds=30, pause=0.1):
    """Waits until `find` finds nothing. A failure says what it still found."""
    deadline = time.monotonic() + seconds
    while found := find():
        assert time.monotonic() < deadline, f"Still there after {seconds} s: {str(found)[:3000]}"
        time.sleep(pause)
