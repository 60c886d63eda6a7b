"""The library's errors, in the module where surflink's users look for them."""


class NotExistsError(Exception):
    """Something that the call needs is missing."""


class TagNotExists(NotExistsError):
    """The markup has no element with the name given as `start_tag`."""


class BaseUrlNotExists(NotExistsError):
    """There is no absolute URL to resolve references against."""


class CheckError(RuntimeError):
    """A check ended without a run to show: it crashed, was killed, or could not write."""


class NotCheckedWarning(UserWarning):
    """A run is partial, so finding nothing broken in it proves little."""
