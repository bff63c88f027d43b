"""What can go wrong with data, keys and devices. A wrong argument is a TypeError or a ValueError,
and trouble with a file is an OSError. No message holds a key or a value."""


class Error(Exception):
    """The base of this package's own exceptions."""


class InvalidTag(Error):
    """The key is wrong, or the message, its nonce or its associated data was changed."""


class InvalidSignature(InvalidTag):
    """A CMAC does not verify."""


class InvalidUnwrap(InvalidTag):
    """A wrapped key does not verify."""


class InvalidPadding(Error, ValueError):
    """Decrypted data does not end in PKCS#7 padding."""


class InvalidValue(Error, ValueError):
    """A column's value cannot be decrypted. `row` is its position, from 0."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(row, reason)
        self.row = row
        self.reason = reason

    def __str__(self) -> str:
        return f"row {self.row}: {self.reason}"


class AlreadyFinalized(Error):
    """A context was used after its end."""


class AlreadyUpdated(Error):
    """A call came too late: after update()."""


class NotYetFinalized(Error):
    """A tag was asked for before finalize()."""


class WrongKey(Error):
    """No given key or passphrase opens the file."""


class DamagedData(Error):
    """A file is malformed, or was changed."""


class TruncatedData(DamagedData):
    """A file ends early."""


class UnknownFormat(Error):
    """A file is not of the expected kind."""


class NewerFormat(UnknownFormat):
    """A file needs a later version of this package."""


class DeviceError(Error):
    """A GPU is missing, or failed."""


class Unsupported(Error):
    """The request is valid, but this device, file or CPU cannot serve it."""
