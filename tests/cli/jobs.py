"""One job for each command that writes a file. test_nothing_lost.py puts each through every case.

To add a command, add a function to JOBS. It makes its keys in the current folder, and takes the
plaintext, which is a whole number of 4096-byte sectors.
"""

from collections.abc import Callable
from dataclasses import dataclass

from harness import run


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


JOBS = [encrypt, decrypt]
