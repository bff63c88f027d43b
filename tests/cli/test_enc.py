"""`fastaria enc` beside `openssl enc`: the same in all but OpenSSL's ways of losing data."""

import base64
import os
import subprocess
from pathlib import Path

import pytest
from harness import Terminal, command_line, fails, run, run_examples, sample, snapshot, write
from peers import openssl_enc, tool

MODES = ["ecb", "cbc", "cfb", "cfb1", "cfb8", "ofb", "ctr"]
PIECE = 128 << 10  # the pipeline's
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


@pytest.fixture
def new_openssl():
    return os.environ.get("FASTARIA_NEW_OPENSSL") or pytest.skip("no OpenSSL from conda-forge")


# ---- Bytes ----


@pytest.mark.parametrize("bits", [128, 192, 256])
@pytest.mark.parametrize("mode", MODES)
def test_each_reads_the_others_files(bits, mode):
    args = [f"-aria-{bits}-{mode}", *PASSWORD]
    ours = enc(*args, stdin=DATA)
    assert ours.startswith(b"Salted__")
    assert openssl_enc("-d", *args, stdin=ours) == DATA
    assert enc("-d", *args, stdin=openssl_enc(*args, stdin=DATA)) == DATA


def test_the_salt_is_fresh():
    assert len({enc("-aria128", *PASSWORD)[8:16] for _ in range(3)}) == 3


@pytest.mark.parametrize("mode", MODES)
def test_short_lengths(mode):
    for size in (0, 1, 15, 16, 17, 48):
        for text in ([], ["-a"]):
            args = [f"-aria-128-{mode}", *RAW, *text]
            sealed = agree(*args, stdin=DATA[:size]).stdout
            assert enc("-d", *args, stdin=sealed) == DATA[:size]


@pytest.mark.parametrize("text", [[], ["-a"], ["-a", "-A"]], ids=["binary", "wrapped", "one line"])
@pytest.mark.parametrize("mode", ["ecb", "cbc", "cfb", "ofb", "ctr"])
def test_across_pieces_and_threads(mode, text):
    args = [f"-aria-256-{mode}", *PASSWORD, "-S", SALT, *text]
    sizes = [(PIECE - 16, 1), (PIECE * 3 // 4 - 16, 2), (2 * PIECE, 3), (7 * PIECE + 5, 8)]
    for size, threads in sizes:
        plain = sample(size)
        expected = openssl_enc(*args, stdin=plain)
        ours = [*args, "--threads", threads]
        assert enc(*ours, "-in", write("plain", plain)) == expected
        assert enc("-d", *ours, "-in", write("cipher", expected)) == plain
        assert enc("-d", *ours, stdin=expected) == plain


@pytest.mark.parametrize("mode", ["cfb1", "cfb8"])
def test_narrow_feedback_across_pieces(mode):
    agree("-d", f"-aria-128-{mode}", *RAW, stdin=sample(PIECE + 21))


@pytest.mark.parametrize("text", [[], ["-a"]])
def test_a_header_before_several_pieces(text):
    args, plain = ["-aria128", *PASSWORD, *text], sample(3 * PIECE)
    assert openssl_enc("-d", *args, stdin=enc(*args, stdin=plain)) == plain
    assert enc("-d", *args, stdin=openssl_enc(*args, stdin=plain)) == plain


@pytest.mark.parametrize("iv", ["ff" * 16, "00" * 8 + "ff" * 6 + "dfff", "00" * 12 + "ffffe001"])
def test_the_counter_carries(iv):
    agree("-aria-128-ctr", "-K", KEY, "-iv", iv, stdin=bytes(2 * PIECE))


def test_an_old_file_opens():
    old = b"U2FsdGVkX18BAgMEBQYHCPrCCQFwtROokdjDbbCaDiM=\n"
    assert enc("-d", "-aria-128-cbc", "-a", "-md", "md5", "-k", "pw", stdin=old) == b"hi"


# ---- Keys ----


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


def test_counts_bytes():
    args = ["-aria128", *PASSWORD, "-a", "-v"]
    theirs = tool("openssl", "enc", *args, stdin=DATA).stderr
    assert run("enc", *args, stdin=DATA).stderr.splitlines() == theirs.splitlines()[-2:]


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


# ---- Padding and failures ----


@pytest.mark.parametrize("mode", ["ecb", "cbc", "ctr"])
@pytest.mark.parametrize("direction", ["-e", "-d"])
@pytest.mark.parametrize("size", [0, 32, 41, PIECE + 1])
def test_no_padding(mode, direction, size):
    status = int(size % 16 != 0 and mode != "ctr")
    agree(f"-aria-128-{mode}", direction, "-nopad", *RAW, stdin=sample(size), status=status)


@pytest.mark.parametrize("keep", [0, 15, 32, 990, 1007])
def test_a_stream_gets_the_good_blocks_of_a_cut_file(keep):
    sealed = enc("-aria128", *RAW, stdin=DATA)
    assert b"bad decrypt" in agree("-d", "-aria128", *RAW, stdin=sealed[:keep], status=1).stderr


def test_a_wrong_password():
    args = ["-pbkdf2", "-S", SALT]
    sealed = enc("-aria128", *args, "-k", "pw", stdin=DATA)
    agree("-d", "-aria-128-ctr", *args, "-k", "wrong", stdin=sealed)
    write("pw", b"pw\r\n")
    message = agree("-d", "-aria128", *args, "-pass", "file:pw", stdin=sealed, status=1).stderr
    for cause in (b"bad decrypt", b"wrong password", b"-md md5", b"-pbkdf2", b"ends in a CR"):
        assert cause in message


@pytest.mark.parametrize(
    ("contents", "flags", "reason"),
    [
        (b"", [], "is empty"),
        (b"Salted__1234", [], "ends inside its header"),
        (DATA, [], "-nosalt"),
        (base64.encodebytes(b"Salted__" + DATA), [], "add -a"),
        (b"Salted__" + DATA, ["-a"], "leave out -a"),
        (b"fastaria\1" + DATA, [], "fastaria decrypt"),
        (b"LUKS\xba\xbe" + DATA, [], "luks extract"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_header(contents, flags, reason):
    result = agree("-d", "-aria128", *PASSWORD, *flags, stdin=contents, status=1)
    assert reason in result.stderr.decode()


def test_a_new_file_has_the_usual_mode():
    enc("-d", "-aria-128-ctr", *RAW, "-out", "out")
    assert Path("out").stat().st_mode & 0o777 == 0o644


# ---- Where OpenSSL loses data ----


@pytest.mark.parametrize(
    "flags",
    [
        "-in data -out out -k pw",
        "-in data -out out -a",
        "-in data -out out -aria128 -k pw -none",
        "-in data -out out -aria128 -iv 00 -K=",
        "-in data -out out -aria128 -iv 00 -K zz",
        "-in data -out out -aria128 -k pw -d",
        "-in data -out out -aria128 -k pw -d -nosalt",
        "-in data -out out -aria128 -k pw -nopad",
        "-in data -out data -aria128 -k pw",
        "-in data -out out -aria128 -pass file:out",
        "-in data -out out -aria128 -kfile out",
    ],
)
def test_a_failure_changes_nothing(flags):
    write("data", DATA)
    write("out", b"old\n")
    before = snapshot()
    fails("enc", *flags.split())
    assert snapshot() == before


def test_printing_keys_leaves_the_output_alone():
    write("out", b"old")
    for flags in ("-out out", "-in out -out out", "-out new"):
        assert enc("-aria128", *PASSWORD, "-P", *flags.split()).startswith(b"salt=")
    assert snapshot() == {Path("out"): b"old"}


@pytest.mark.parametrize("spell", [bytes, base64.encodebytes])
def test_a_given_salt_reads_both_layouts(spell):
    args = ["-aria128", *PASSWORD]
    bare = openssl_enc(*args, "-S", SALT, stdin=DATA)
    headed = b"Salted__" + bytes.fromhex(SALT) + bare
    args += ["-d"] if spell is bytes else ["-d", "-a"]
    for layout in (bare, headed):
        assert enc(*args, "-S", SALT, stdin=spell(layout)) == DATA
    other = run("enc", *args, "-S", "00" * 8, stdin=spell(headed))
    assert other.stdout == DATA
    assert b"salt in the input's header" in other.stderr


def wrapped(text, width, ending=b"\n"):
    return b"".join(text[at : at + width] + ending for at in range(0, len(text), width))


SPELLINGS = {
    "76 columns": lambda text: wrapped(text, 76),
    "odd columns": lambda text: wrapped(text, 7),
    "crlf": lambda text: wrapped(text, 64, b"\r\n"),
    "cr": lambda text: wrapped(text, 64, b"\r"),
    "indented": lambda text: wrapped(text, 64, b" \n\t"),
    "one line": lambda text: text + b"\n",
    "no newline": lambda text: text,
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n\n" + text + b"\n" * (2 * PIECE),
    "junk first": lambda text: b"Here is the file!\n" + wrapped(text, 64),
    "after -p": lambda text: b"salt=00\nkey=0000\niv =0000\n" + wrapped(text, 64),
    "armour": lambda text: b"-----BEGIN X-----\n" + wrapped(text, 64) + b"-----END X-----\n",
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_base64_as_people_save_it(spell):
    args = ["-aria128", *PASSWORD]
    for plain, one_line in ((b"hi", []), (DATA, ["-A"]), (sample(2 * PIECE), [])):
        text = spell(base64.b64encode(enc(*args, stdin=plain)))
        assert enc("-d", "-a", *one_line, *args, stdin=text) == plain


DAMAGE = {
    "URL-safe": lambda text: wrapped(text.replace(b"+", b"-").replace(b"/", b"_"), 64),
    "final '='": lambda text: wrapped(text.rstrip(b"="), 64),
    "line 1 of": lambda text: wrapped(text[:9] + b"*" + text[10:], 64),
    "line 3 of": lambda text: wrapped(text[:128] + b"-" + text[129:], 64),
    "more after": lambda text: wrapped(text, 64) * 2,
    "UTF-16": lambda text: text.decode().encode("utf-16"),
    "no base64": lambda _: b"only words!\n\n",
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_bad_base64_is_never_half_read(reason):
    args = ["-aria-128-ctr", *RAW, "-a"]
    text = DAMAGE[reason](enc(*args, "-A", stdin=DATA))
    assert reason in fails("enc", "-d", *args, stdin=text)


def test_one_line_alone_does_nothing():
    agree("-aria128", *RAW, "-A")


@pytest.mark.parametrize("flags", ["--device nonsense", "--device cuda:99", "--threads many"])
def test_our_own_options_fail_with_1_too(flags):
    fails("enc", "-aria-128-ctr", *RAW, *flags.split())


def test_the_examples_in_the_docs_run():
    assert b"ckimage/2018/12" in run_examples("migrating.md")
    for sealed in ("data.fa", "report.fa"):
        assert run("decrypt", "-k", "my.key", sealed).stdout == Path("data").read_bytes()
