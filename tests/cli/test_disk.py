"""`fastaria disk`: raw XTS, numbered as dm-crypt numbers it."""

from pathlib import Path

import pytest
from harness import fails, run, sample, write
from peers import xts

KEY = bytes(range(64))
PLAIN = sample(65 * 4096)  # three of the pipeline's pieces


def line(action, *args, cipher="aria-xts-plain64", key=KEY):
    return ["disk", action, "--cipher", cipher, "--key-file", write("key", key), *args]


def disk(action, data, *args, **options):
    return run(*line(action, *args, **options), stdin=data).stdout


@pytest.mark.parametrize(
    ("algorithm", "key_len"), [("aes", 32), ("aes", 64), ("aria", 32), ("aria", 48), ("aria", 64)]
)
def test_ciphers(algorithm, key_len):
    key = sample(key_len - 1) + b"\n"  # which is part of the key
    options = {"cipher": f"{algorithm}-xts-plain64", "key": key}
    expected = xts(algorithm, key, PLAIN, 512, range(len(PLAIN) // 512))
    assert disk("encrypt", PLAIN, **options) == expected
    assert disk("decrypt", b"", write("image", expected), "--threads", 5, **options) == PLAIN


@pytest.mark.parametrize(
    ("iv", "size", "flags", "first", "step"),
    [
        ("plain64", 4096, "", 0, 8),
        ("plain64", 4096, "--iv-offset 24", 24, 8),
        ("plain64", 4096, "--iv-large-sectors", 0, 1),
        ("plain64", 4096, "--iv-large-sectors --iv-offset 24", 3, 1),
        ("plain64", 1024, f"--iv-offset {2**32 - 10}", 2**32 - 10, 2),
        ("plain64", 512, f"--iv-offset {2**64 - 300}", 2**64 - 300, 1),
        ("plain64", 80, "--iv-offset 5", 5, 1),
        ("plain64", len(PLAIN), "", 0, 1),
        ("plain", 512, f"--iv-offset {2**32 - 300}", 2**32 - 300, 1),
        ("plain", 4096, f"--iv-offset {2**33 - 20}", 2**33 - 20, 8),
    ],
)
def test_numbering(iv, size, flags, first, step):
    wrap = 2**64 if iv == "plain64" else 2**32
    tweaks = [(first + i * step) % wrap for i in range(len(PLAIN) // size)]
    expected = xts("aria", KEY, PLAIN, size, tweaks)
    args, cipher = ["--sector-size", size, *flags.split()], f"aria-xts-{iv}"
    assert disk("encrypt", PLAIN, *args, cipher=cipher) == expected
    assert disk("decrypt", expected, *args, "--offset", 200000, cipher=cipher) == PLAIN[200000:]


def test_known_answers():
    def start(cipher, size, data):
        return disk("encrypt", data, "--sector-size", size, cipher=cipher, key=KEY[:32])

    assert start("aes-xts-plain64", 4096, bytes(8192))[4096:4104].hex() == "e4ef08b95099acd9"
    assert start("aes-xts-plain64", 17, KEY[:17]).hex() == "ac2ae60d18a7ebfd1f084d9b593725c174"
    assert start("aria-xts-plain64", 17, KEY[:17]).hex() == "3ea89ee83326d983d9198d68522220917a"


def test_sectors_of_520_bytes_count_by_one():
    args = ["--sector-size", 520]
    image = disk("encrypt", PLAIN, *args)
    assert image[-520:] == disk(
        "encrypt", PLAIN[-520:], *args, "--iv-offset", len(PLAIN) // 520 - 1
    )
    assert disk("decrypt", image, *args) == PLAIN


def test_a_data_offset_moves_no_tweak():
    image = disk("encrypt", PLAIN)
    assert disk("encrypt", PLAIN, "--data-offset", 5000) == bytes(5000) + image
    assert disk("decrypt", sample(2048) + image, "--data-offset", "2K") == PLAIN
    assert "before its data" in fails(*line("decrypt", "--data-offset", "1M"), stdin=image)


@pytest.mark.parametrize(
    ("offset", "length"),
    [
        (0, 0),
        (0, 1),
        (511, 2),
        (512, 512),
        (700, 140000),
        (266000, 9999),
        (266240, 1),
        (2**40, 1),
        (9, 2**64 - 2),
    ],
)
def test_ranges(offset, length):
    image = disk("encrypt", PLAIN)
    args, expected = ["--offset", offset, "--length", length], PLAIN[offset : offset + length]
    assert disk("decrypt", image, *args) == expected
    assert disk("decrypt", b"", *args, write("image", image)) == expected


def test_a_range_beyond_4_gib():
    offset = 5 << 30
    with open("image", "wb") as image:
        image.seek(offset)
        image.write(xts("aria", KEY, PLAIN[:512], 512, [offset // 512]))
    assert disk("decrypt", b"", "--offset", offset, "image") == PLAIN[:512]


@pytest.mark.parametrize(
    ("action", "reason"), [("encrypt", "whole number"), ("decrypt", "first 266240 bytes")]
)
def test_a_partial_sector(action, reason):
    odd = PLAIN + b"x"
    assert reason in fails(*line(action, "-o", "out"), stdin=odd)
    assert not Path("out").exists()
    result = run(*line(action, write("odd", odd)), status=1)
    assert reason in result.stderr.decode()
    assert result.stdout == b""


def test_the_whole_sectors_of_a_cut_image_can_be_had():
    assert disk("decrypt", disk("encrypt", PLAIN)[:1500], "--length", 1024) == PLAIN[:1024]


@pytest.mark.parametrize(
    "key", [b"", KEY[:16], KEY[:33], KEY[:48], KEY + b"\n", KEY.hex().encode()], ids=len
)
def test_a_key_of_the_wrong_length(key):
    assert f"this one has {len(key)}" in fails(*line("encrypt", cipher="aes-xts-plain64", key=key))


def test_equal_halves_only_decrypt():
    key = KEY[:16] * 2
    assert "halves are equal" in fails(*line("encrypt", key=key), stdin=PLAIN)
    assert disk("decrypt", xts("aria", key, PLAIN[:512], 512, [0]), key=key) == PLAIN[:512]


def test_a_wrong_command_line():
    fails(*line("encrypt", cipher="aes-cbc-essiv:sha256"), status=2)
    fails(*line("encrypt", "--sector-size", 15), status=2)
    fails(*line("encrypt", "--sector-size", (16 << 20) + 1), status=2)
    fails("disk", "encrypt", "--key-file", "key", status=2)
    fails("disk", "encrypt", "--cipher", "aes-xts-plain64", status=2)
    large = ["--sector-size", 4096, "--iv-large-sectors", "--iv-offset", 3]
    assert "multiple of 8" in fails(*line("encrypt", *large), status=2)


def test_devices(block_device):
    old = sample(len(PLAIN), seed=1)
    device, plain = block_device(old), write("plain", PLAIN)
    too_long = write("long", PLAIN + bytes(512))
    assert "has room for" in fails(*line("encrypt", "--force", "-o", device, too_long))
    with_a_gap = line("encrypt", "--force", "-o", device, "--data-offset", 512)
    assert "would erase" in fails(*with_a_gap, status=2)
    assert device.read_bytes() == old
    run(*line("encrypt", "--force", "-o", device, plain))
    assert disk("decrypt", b"", device) == PLAIN
