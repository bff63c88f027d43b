"""`fastaria enc` takes the flags and passwords of `openssl enc`, and derives the same keys."""

import os
import subprocess
from pathlib import Path

import pytest
from enc_pair import DATA, IV, KEY, PASSWORD, RAW, SALT, agree, enc
from harness import Terminal, command_line, fails, run, write
from peers import openssl_enc, tool


@pytest.fixture
def new_openssl():
    return os.environ.get("FASTARIA_NEW_OPENSSL") or pytest.skip("no OpenSSL from conda-forge")


# ---- Flags and keys ----


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-md md5",
        "-md SHA1",
        "-md sha512",
        "-md sha3-256",
        "-pbkdf2",
        "-pbkdf2 -md md5",
        "-iter 7",
        "-iter 7 -pbkdf2",
        "-iter 010",
        "-iter=0x10",
        "-nosalt",
        "-nosalt -pbkdf2",
        "-nosalt -salt",
        "-nosalt -S zz",
        "-S abc",
        "-S 000102030405060708zz",
        "-K abc",
        f"-K {'aB' * 32}zz",
        "-iv 1",
        f"-K {KEY} -iv {IV}",
        "-pass pass:loses-to-k",
        "-k 비밀번호",
        "-k=",
        "-d -e",
        "-bufsize 8k -provider default",
        "-md whirlpool -provider legacy -provider default",
        "-md md4 -pbkdf2 -provider default -provider legacy",
        "--",
    ],
)
def test_the_same_keys(flags):
    for cipher in ("-aria-256-cbc", "-aria-192-ecb"):
        agree(cipher, "-k", "pw", "-S", SALT, "-P", *flags.split())


@pytest.mark.parametrize(
    "name",
    ["-aria128", "-ARIA192", "--aria256", "-Aria-128-CTR", "--aria-256-cfb8"]
    + [f"-1.2.410.200046.1.1.{n}" for n in range(1, 16)],
)
def test_cipher_names(name):
    agree(name, "-k", "pw", "-nosalt")


def test_a_cipher_is_a_command():
    args = ["aria-192-ofb", "-k", "pw", "-nosalt"]
    assert run(*args, stdin=DATA).stdout == tool("openssl", *args, stdin=DATA).stdout


def test_the_last_cipher_wins():
    assert enc("-aria256", "-aria-128-ctr", *RAW, stdin=DATA) == openssl_enc(
        "-aria-128-ctr", *RAW, stdin=DATA
    )


def test_lists_openssls_ciphers():
    theirs = {name for name in openssl_enc("-list").split() if name.startswith(b"-aria")}
    assert set(enc("-list").split()[2:]) == theirs


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-aria -k pw", "unknown option or cipher"),
        ("-aria-128 -k pw", "unknown option or cipher"),
        ("-aria-128-cfb128 -k pw", "unknown option or cipher"),
        ("-aria-128-gcm -k pw", "AEAD"),
        ("-aria-128-ccm -k pw", "AEAD"),
        ("-aes-128-xts -k pw", "fastaria disk"),
        ("-aria-128-xts -k pw", "fastaria disk"),
        ("-aria128 -k pw -iter 0", "-iter takes a number"),
        ("-aria128 -k pw -iter 1x", "-iter takes a number"),
        ("-aria128 -k pw -iter 2147483648", "-iter takes a number"),
        ("-aria128 -k pw -md nothing", "digest"),
        ("-aria128 -k pw -S 0x01", "not a hex digit"),
        ("-aria128 -k pw -in missing", "cannot open missing"),
        ("-aria128 -k pw stray", "not an option"),
        ("-aria128 -k pw -a=1", "takes no value"),
        ("-aria128 -k", "needs a value"),
        ("-aria128 -K 0x00 -iv 00", "not a hex digit"),
        ("-aria128 -K 00 -iv g", "not a hex digit"),
        ("-aria128 -K 00", "iv undefined"),
        ("-aria128 -pass env:FASTARIA_UNSET", "not set"),
        ("-aria128 -pass file:missing", "cannot open missing"),
        ("-aria128 -pass fd:77", "fd:77"),
        ("-aria128 -pass fd:x", "descriptor"),
        ("-aria128 -k pw -md md4", "-provider legacy"),
        ("-aria128 -pass hunter2", "-pass takes"),
    ],
)
def test_refused_by_both(flags, reason):
    tool("openssl", "enc", *flags.split(), status=1)
    assert reason in fails("enc", *flags.split())


@pytest.mark.parametrize(
    "flags",
    [
        "-pass hunter2",
        "-k my hunter2",
        "-khunter2",
        "-K hunter2 -iv 0",
        "-pas=hunter2",
        "-pass:hunter2",
    ],
)
def test_a_mistyped_secret_is_not_echoed(flags):
    assert "hunter2" not in fails("enc", "-aria128", *flags.split())


def test_warnings():
    def stderr(*args):
        return run("enc", *args).stderr.decode()

    assert stderr("-aria128", *RAW) == stderr("-aria128", *PASSWORD) == ""
    assert "deprecated key derivation" in stderr("-aria128", "-k", "pw")
    assert "hex string is too short" in stderr("-aria128", "-K", "ab", "-iv", IV)
    assert "hex string is too long" in stderr("-aria128", "-K", KEY + "00", "-iv", IV)
    assert "password is empty" in stderr("-aria128", "-pbkdf2", "-pass", "pass:")
    assert stderr("-aria128", "-pbkdf2", "-k", "", *RAW) == ""
    assert "iv not used" in stderr("-aria-128-ecb", *RAW)


@pytest.mark.parametrize("flags", ["-pbkdf2", "-iter 3 -nosalt", "-md md5"])
@pytest.mark.parametrize("length", [1, 12, 16, 20])
def test_salt_lengths(new_openssl, flags, length):
    args = ["-aria256", "-k", "pw", *flags.split(), "-saltlen", length]
    agree(*args, "-S", KEY, "-p", openssl=new_openssl)
    assert tool(new_openssl, "enc", "-d", *args, stdin=enc(*args, stdin=DATA)).stdout == DATA
    assert enc("-d", *args, stdin=tool(new_openssl, "enc", *args, stdin=DATA).stdout) == DATA


def test_the_default_salt_is_new_openssls_too(new_openssl):
    sealed = tool(new_openssl, "enc", "-aria128", *PASSWORD, stdin=DATA).stdout
    assert enc("-d", "-aria128", *PASSWORD, stdin=sealed) == DATA


def test_printing_keys():
    agree("-aria128", *PASSWORD, "-S", SALT, "-p")
    agree("-aria128", *PASSWORD, "-S", SALT, "-P", "-p", "-a")
    agree("-aria-128-ecb", "-K", KEY, "-nosalt", "-P")
    for text in ([], ["-a"]):
        args = ["-aria128", *PASSWORD, *text]
        agree("-d", "-P", *args, stdin=enc(*args, stdin=DATA))


def test_a_raw_key_beside_a_password_keeps_the_header():
    sealed = enc("-aria128", *PASSWORD, *RAW, stdin=DATA)
    assert sealed[:8] + sealed[16:] == b"Salted__" + openssl_enc("-aria128", *RAW, stdin=DATA)
    assert b"Salted__ header" in agree("-d", "-aria128", *RAW, stdin=sealed).stderr
    assert enc("-d", "-aria128", "-k", "", *RAW, stdin=sealed) == DATA


# ---- Passwords ----

FILES = {
    "bare": b"pw",
    "lf": b"pw\nmore\n",
    "crlf": b"pw\r\n",
    "two crs": b"pw\r\r\n",
    "bom": b"\xef\xbb\xbfpw\n",
    "spaces": b" p w \n",
    "nul": b"pw\0rest\n",
    "cp949": "비밀".encode("cp949"),
    "long": b"0123456789" * 110 + b"\n",
}


@pytest.mark.parametrize("contents", FILES.values(), ids=FILES)
def test_password_files(contents):
    write("pw", contents)
    args = ["-aria128", "-nosalt", "-P"]
    agree(*args, "-pass", "file:pw")
    agree(*args, "-kfile", "pw")


def test_blank_and_empty_password_files():
    write("blank", b"\n")
    write("empty", b"")
    args = ["-aria128", "-nosalt", "-P"]
    agree(*args, "-pass", "file:blank")
    for flags in ("-pass file:empty", "-kfile empty", "-kfile blank"):
        agree(*args, *flags.split(), status=1)


def test_other_password_sources():
    args = ["-aria-128-ctr", "-nosalt"]
    expected = openssl_enc(*args, "-k", "pw", stdin=DATA)
    assert agree(*args, "-pass", "env:PW", env={**os.environ, "PW": "pw"}).stdout == expected
    assert agree(*args, "-pass", "stdin", stdin=b"pw\n" + DATA).stdout == expected
    assert (
        agree(*args, "-pass", "stdin", "-in", write("data", DATA), stdin=b"pw").stdout == expected
    )
    with write("both", b"pw\n" + DATA).open("rb") as both:
        assert enc(*args, "-pass", "stdin", stdin=both) == expected
    with write("pw", b"pw\n").open() as file:
        fd = file.fileno()
        assert enc(*args, "-pass", f"fd:{fd}", stdin=DATA, pass_fds=[fd]) == expected


@pytest.mark.parametrize(("again", "status"), [(b"s3cret", 0), (b"other", 1)])
def test_a_typed_password(again, status):
    with Terminal("enc", "-aria128", "-pbkdf2", "-in", write("data", DATA), "-out", "out") as tty:
        tty.answer(b"Password", b"s3cret")
        tty.answer(b"again", again)
        assert tty.finish() == status
        assert b"s3cret" not in tty.screen
    if status:
        assert not Path("out").exists()
    else:
        assert openssl_enc("-d", "-aria128", "-pbkdf2", "-k", "s3cret", "-in", "out") == DATA


def test_without_a_terminal_standard_input_answers():
    args = ["-aria128", "-pbkdf2", "-in", write("data", DATA)]
    write("data.enc", enc(*args, stdin=b"pw\npw\n"))
    assert openssl_enc("-d", "-aria128", *PASSWORD, "-in", "data.enc") == DATA
    assert enc("-d", *args, "-in", "data.enc", stdin=b"pw\n") == DATA
    for answers, reason in {
        b"": "no terminal",
        b"\n\n": "is empty",
        b"pw\n": "twice",
        b"pw\nother\n": "differ",
    }.items():
        assert reason in fails("enc", *args, stdin=answers)
    assert "no terminal" in fails("enc", "-aria128", stdin=b"pw\npw\n" + DATA)


def test_secrets_leave_the_process_list():
    line = command_line("enc", "-aria128", "-p", "-k", "hunter2", *RAW)
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout.readline().startswith(b"salt=")
        shown = Path(f"/proc/{process.pid}/cmdline").read_bytes()
        process.communicate()
    assert b"-aria128" in shown
    assert b"hunter2" not in shown
    assert KEY.encode() not in shown
