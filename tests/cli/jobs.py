"""One job for each command that writes a file. test_nothing_lost.py puts each through every case.

To add a command, add a function to JOBS. It makes its keys in the current folder, and takes the
plaintext, which is a whole number of 4096-byte sectors.
"""

from collections.abc import Callable
from dataclasses import dataclass

from harness import run, sample, write


@dataclass
class Job:
    args: list  # all but the input and the output
    input: bytes
    decode: Callable = bytes  # from the output to the plaintext
    secret: str = "key"  # the file with its key or passphrase
    wrong_key: list | None = None  # `args` with another key, if the command can tell
    ciphertext: bool = False  # whether the output is binary ciphertext
    reads_pipes: bool = True
    like_openssl: bool = False  # -in and -out, and overwrites without being forced

    def line(self, source, target, force=False, args=None):
        """The arguments, where None stands for a standard stream."""
        source_flag, target_flag = (["-in"], "-out") if self.like_openssl else ([], "-o")
        return [
            *(args or self.args),
            *([target_flag, target] if target else []),
            *(["--force"] if force else []),
            *([*source_flag, source] if source else []),
        ]


def encrypt(plain):
    run("keygen", "-o", "key")
    return Job(
        ["encrypt", "-k", "key"],
        plain,
        decode=lambda sealed: run("decrypt", "-k", "key", stdin=sealed).stdout,
        ciphertext=True,
    )


def decrypt(plain):
    run("keygen", "-o", "key")
    run("keygen", "-o", "other")
    sealed = run("encrypt", "-k", "key", stdin=plain).stdout
    return Job(["decrypt", "-k", "key"], sealed, wrong_key=["decrypt", "-k", "other"])


def both_ways(forward, backward, wrong=None, **traits):
    """The two jobs of a format, from the arguments of each direction. `wrong` gives a wrong key."""

    def undo(data):
        return run(*backward, stdin=data).stdout

    def write_keys():
        write("key", sample(32).hex().encode())
        write("other", b"another")

    def writing(plain):
        write_keys()
        return Job(forward, plain, decode=undo, **traits)

    def reading(plain):
        write_keys()
        made = run(*forward, stdin=plain).stdout
        wrong_key = wrong and [*backward[:-1], wrong]
        return Job(backward, made, wrong_key=wrong_key, **{**traits, "ciphertext": False})

    writing.__name__, reading.__name__ = "_".join(forward[:2]), "_".join(backward[:2])
    return [writing, reading]


# With a fixed salt, the wrong password is sure to give bad padding.
ENC = ["-aria128", "-pbkdf2", "-S", "0123456789abcdef", "-pass", "file:key"]
DISK = ["--cipher", "aria-xts-plain64", "--key-file", "key"]
PASSPHRASE = ["--passphrase-file", "key"]
LUKS = ["--type", "luks1", "--pbkdf-force-iterations", "1000", *PASSPHRASE]
EGOV = ["--form", "file", *PASSPHRASE]

JOBS = [
    encrypt,
    decrypt,
    *both_ways(
        ["enc", "-e", *ENC], ["enc", "-d", *ENC], "file:other", ciphertext=True, like_openssl=True
    ),
    *both_ways(["disk", "encrypt", *DISK], ["disk", "decrypt", *DISK], ciphertext=True),
    *both_ways(
        ["luks", "create", *LUKS], ["luks", "extract", *PASSPHRASE], "other", ciphertext=True
    ),
    *both_ways(["egov", "encrypt", *EGOV], ["egov", "decrypt", *EGOV], "other"),
]
