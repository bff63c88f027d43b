"""Running `fastaria enc` and `openssl enc` on one command line."""

from harness import run, sample
from peers import tool

KEY, IV, SALT = bytes(range(16)).hex(), bytes(range(16))[::-1].hex(), "0102030405060708"
RAW = ["-K", KEY, "-iv", IV]
PASSWORD = ["-pbkdf2", "-pass", "pass:pw"]
DATA = sample(1000)


def enc(*args, **options):
    return run("enc", *args, **options).stdout


def agree(*args, stdin=DATA, status=0, openssl="openssl", **options):
    """Both tools give this status and the same standard output. Returns our result."""
    theirs = tool(openssl, "enc", *args, stdin=stdin, status=status, **options)
    ours = run("enc", *args, stdin=stdin, status=status, **options)
    assert ours.stdout == theirs.stdout
    return ours
