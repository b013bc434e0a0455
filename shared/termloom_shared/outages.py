"""Errors that say nothing about the request or job that met them, so that it is worth trying again."""

import errno

_STORAGE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)


class Outage(Exception):
    """The database or the object store is unreachable or full."""


def is_outage(error: BaseException) -> bool:
    return isinstance(error, Outage) or (isinstance(error, OSError) and error.errno in _STORAGE_ERRNOS)
