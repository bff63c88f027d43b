"""`fastaria search`, on the CPU."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import Terminal, command_line, fails, run, wait_until, write

# RFC 5794, appendix A.
PLAINTEXT = "00112233445566778899aabbccddeeff"
CIPHERTEXTS = {
    16: "d718fbd6ab644c739da95f3be6451778",
    24: "26449c1805dbe7aa25a468ce263a9e79",
    32: "f92bd7c79fb72e2f2b8f80c1972d24fc",
}
KEY = bytes(range(16)).hex()
ENDLESS = "ff" + "?" * 16 + KEY[18:]


def search(*args, size=16):
    return ["search", "--plaintext", PLAINTEXT, "--ciphertext", CIPHERTEXTS[size], *args]


def lose(key, *places):
    return "".join("?" if i in places else digit for i, digit in enumerate(key))


def found(*args, **options):
    return run(*args, **options).stdout.decode()


@pytest.mark.parametrize("size", CIPHERTEXTS)
@pytest.mark.parametrize("threads", [1, 3])
def test_digits_anywhere(size, threads):
    key = bytes(range(size)).hex()
    pattern = lose(key, 1, 13, 29, 2 * size - 1)
    assert found(*search("--key", pattern, "--threads", threads, size=size)) == key + "\n"


def test_mask_ignores_the_lost_bits_and_joins_the_digits():
    mask = 0x8100_0000_0420_0000_0000_1000_0000_0003
    damaged = f"{int(KEY, 16) ^ mask:032x}"
    assert found(*search("--key", lose(damaged, 7), "--mask", f"{mask:032x}")) == KEY + "\n"


def test_a_whole_key_is_checked():
    assert found(*search("--key", KEY)) == KEY + "\n"
    result = run(*search("--key", "f" + lose(KEY, 9, 31)[1:]), status=1)
    assert result.stdout == b""
    assert b"key not found" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "000102030405060708090A0B0C0D0E??",
        "\ufeff000102030405060708090a0b0c0d0e??\r\n",
        "  0x00010203 04050607\n08090a0b 0c0d0e??\n\n",
        "00:01:02:03:04:05:06:07:08:09:0a:0b:0c:0d:0e:??",
    ],
)
def test_key_files(text):
    assert found(*search("--key-file", write("key", text.encode()))) == KEY + "\n"
    assert found(*search("--key-file", "-"), stdin=text.encode()) == KEY + "\n"


def test_bad_key_files():
    assert "UTF-16" in fails(*search("--key-file", write("key", KEY.encode("utf-16"))))
    assert "31 digits" in fails(*search("--key-file", write("key", KEY[1:].encode())))
    assert "absent" in fails(*search("--key-file", "absent"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "either --key or --key-file"),
        (["--key", KEY, "--key-file", "key"], "either --key or --key-file"),
        (["--key", KEY + "0"], "33 digits"),
        (["--key", KEY[:5] + "g" + KEY[6:]], "character 6"),
        (["--key", "?" * 17 + KEY[17:]], "68 bits"),
        (["--key", KEY, "--mask", "ff"], "2 hex digits, not 32"),
        (["--key", KEY, "--mask", "f" * 33], "33 hex digits"),
        (["--key", KEY, "--mask", "?" * 32], "character 1"),
        (["--key", KEY, "--shard", "0/4"], "count from 1"),
        (["--key", KEY, "--shard", "5/4"], "no shard 5 of 4"),
        (["--key", KEY, "--shard", "1"], "I/N"),
        (["--key", KEY, "--shard", "1/2/3"], "I/N"),
        (["--key", KEY, "--shard", "1/4294967296"], "shard"),
        (["--key", KEY, "--checkpoint", ""], "empty"),
        (["--key", KEY, "--device", "abacus"], "not a device"),
    ],
)
def test_wrong_command_lines(args, message):
    said = fails(*search(*args), status=2)
    assert message in said
    assert KEY[8:24] not in said


def test_exactly_one_shard_has_the_key():
    pattern = lose(KEY, 21, 30, 31)  # candidate 0xa0f of 0x1000
    for index in range(1, 6):
        args = search("--key", pattern, "--shard", f"{index}/5")
        if index == 4:
            assert found(*args) == KEY + "\n"
        else:
            assert "not found in this shard" in fails(*args)


def position(path="state"):
    return int(re.search(r"next (\w+)", Path(path).read_text())[1], 16)


def start(*args):
    return subprocess.Popen(command_line(*search(*args)), stderr=subprocess.PIPE, text=True)


def test_a_stopped_search_logs_saves_and_resumes():
    args = ["--key", ENDLESS, "--checkpoint", "state", "--threads", 1]
    with start(*args) as process:
        assert re.search(r"of 18\.4 E keys .* keys/s, .* years left", process.stderr.readline())
        process.send_signal(signal.SIGTERM)
        assert "the same command resumes" in process.stderr.read()
    assert process.returncode == -signal.SIGTERM
    assert position() > 0
    assert Path("state").stat().st_mode & 0o777 == 0o600
    assert KEY[18:] not in Path("state").read_text()

    # Being killed loses a few seconds at most.
    before = position()
    with start(*args) as process:
        assert f"resuming after {before} of" in process.stderr.readline()
        wait_until(lambda: position() > before)
        process.kill()


def test_a_finished_checkpoint_gives_the_same_answer():
    pattern = lose(KEY, 23, 24, 25, 26)
    for _ in range(2):
        assert found(*search("--key", pattern, "--checkpoint", "state")) == KEY + "\n"
        assert position() > 0
        assert "not found" in fails(*search("--key", "f" + pattern[1:], "--checkpoint", "other"))
        assert position("other") == 0xFFFF
    assert sorted(path.name for path in Path().iterdir()) == ["other", "state"]


def test_checkpoints_as_editors_save_them():
    args = search("--key", lose(KEY, 23, 24, 25, 26), "--checkpoint", "state")
    run(*args)
    text = Path("state").read_text()
    write("state", ("\ufeff" + text.upper().replace("\n", " \r\n").strip()).encode())
    assert b"resuming" in run(*args).stderr


def test_other_files_are_left_alone():
    args = search("--key", lose(KEY, 30, 31), "--checkpoint", "state")
    run(*args)
    own = Path("state").read_bytes()
    for contents, more, message in [
        (own, ["--shard", "1/2"], "another search or shard"),
        (own.replace(b"00\n", b"80\n", 1), [], "damaged"),
        (own[:-4], [], "damaged"),
        (own.replace(b"checkpoint 1", b"checkpoint 2"), [], "later fastaria"),
        (b"my thesis", [], "not a checkpoint"),
        (b"\0" * 1000, [], "not a checkpoint"),
    ]:
        write("state", contents)
        assert message in fails(*args, *more)
        assert Path("state").read_bytes() == contents


def test_a_linked_checkpoint_is_followed():
    Path("lasting").mkdir()
    Path("state").symlink_to("lasting/state")
    args = search("--key", lose(KEY, 23, 24, 25, 26), "--checkpoint", "state")
    assert b"resuming" not in run(*args).stderr
    assert b"resuming" in run(*args).stderr
    assert Path("state").is_symlink()
    assert list(Path("lasting").iterdir()) == [Path("lasting/state")]
    assert position("lasting/state") > 0


def test_a_checkpoint_that_cannot_be_written_fails_at_once():
    assert "cannot write" in fails(*search("--key", ENDLESS, "--checkpoint", "absent/state"))
    assert "not a regular file" in fails(*search("--key", ENDLESS, "--checkpoint", "."))


def test_progress_on_a_terminal():
    with Terminal(*search("--key", ENDLESS, "--threads", 1)) as terminal:
        terminal.expect(b"years left")
        terminal.type(b"\x03")
        assert terminal.finish() == -signal.SIGINT
        assert b"--checkpoint would" in terminal.screen
