"""encrypt and decrypt, against the separate reader and against damage."""

import io
import json
import os
from pathlib import Path

import pytest
import sealed_reference as reference
from harness import ROOT, fails, run, sample, write

CHUNK = 16384
SEALED_CHUNK = CHUNK + 16
HEADER = 165  # with one key slot, up to the first chunk
PIECE = 8 * CHUNK  # what the pipeline takes at a time
KEPT = ROOT / "tests/cli/version1"


def key_bytes(path):
    return reference.read_key(Path(path).read_text())


def seal(plain, *args):
    return run("encrypt", "-k", "key", *args, stdin=plain).stdout


def from_file_and_pipe(sealed, *args, status=0):
    """Decrypts both ways, since only a file can seek."""
    write("sealed", sealed)
    return [
        run("decrypt", "-k", "key", *args, "sealed", status=status),
        run("decrypt", "-k", "key", *args, stdin=sealed, status=status),
    ]


def refusal(sealed, *args):
    """The message, which must not depend on how the file arrives."""
    by_name, piped = from_file_and_pipe(sealed, *args, status=1)
    assert by_name.stderr.replace(b"sealed", b"standard input", 1) == piped.stderr
    return by_name.stderr.decode()


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def with_slots(sealed, change):
    """The file with other slots, and the right MAC for them."""
    stream = io.BytesIO(sealed)
    slots = reference.read_slots(stream)
    file_key = reference.find_file_key(slots, key=key_bytes("key"))
    slots = change(slots)
    header = reference.header_without_mac(slots) + reference.header_mac(slots, file_key)
    return header + stream.read()[32:]


@pytest.mark.parametrize(
    "size", [0, 1, *(edge + d for edge in (CHUNK, PIECE, 2 * PIECE) for d in (-1, 0, 1)), 3_000_001]
)
def test_the_separate_reader_agrees(key, size):
    plain = sample(size)
    for sealed in seal(plain), seal(b"", write("plain", plain)):
        assert len(sealed) == HEADER + size + 16 * (size // CHUNK + 1)
        assert reference.decrypt(sealed, key=key_bytes(key)) == plain
    assert [result.stdout for result in from_file_and_pipe(sealed)] == [plain, plain]


def test_the_separate_reader_can_refuse(key):
    sealed = seal(sample(CHUNK))
    for bad in (
        flip(sealed, 20),
        flip(sealed, 90),
        flip(sealed, 140),
        flip(sealed, 200),
        sealed[:-16],
    ):
        with pytest.raises(reference.Refused):
            reference.decrypt(bad, key=key_bytes(key))


@pytest.mark.parametrize("threads", [1, 3, 200])
def test_any_number_of_threads(key, threads):
    plain = sample(5_000_000)
    sealed = seal(b"", "--threads", threads, "--device", "cpu", write("plain", plain))
    for result in from_file_and_pipe(sealed, "--threads", threads):
        assert result.stdout == plain


def test_every_back_end(key):
    plain = sample(50_000)
    sealed = seal(plain)
    for backend in json.loads(run("info", "--json").stdout)["backends"]:
        env = {**os.environ, "FASTARIA_BACKEND": backend["name"]}
        assert run("decrypt", "-k", key, stdin=sealed, env=env).stdout == plain


def test_nothing_repeats_between_files(key):
    first, second = seal(bytes(100)), seal(bytes(100))
    assert all(first[at : at + 8] != second[at : at + 8] for at in range(13, len(first) - 8))
    slots = (reference.read_slots(io.BytesIO(sealed)) for sealed in (first, second))
    assert len({reference.find_file_key(each, key=key_bytes(key)) for each in slots}) == 2


def test_kept_files_of_version_1():
    text = "".join(f"{n} 아리아\n" for n in range(1500)).encode()
    key, passphrase = ["-k", KEPT / "key"], ["--passphrase-file", KEPT / "passphrase"]
    for name, secret, plain in [
        ("empty.aria", key, b""),
        ("one-chunk.aria", key, text[:CHUNK]),
        ("three-slots.aria", key, text),
        ("three-slots.aria", passphrase, text),
        ("unknown-slot.aria", key, text[:100]),
    ]:
        assert run("decrypt", *secret, KEPT / name).stdout == plain


def test_any_of_several_keys_opens_the_file():
    names = [f"key{n}" for n in range(16)]
    for name in names:
        run("keygen", "-o", name)
    flags = [word for name in names for word in ("-k", name)]
    passphrase = ["--passphrase-file", write("passphrase", b"open sesame\n")]
    sealed = run("encrypt", *flags[:30], *passphrase, "--cost", 10, stdin=b"data").stdout
    for secret in ["-k", "key0"], ["-k", "key15", "-k", "key14"], ["-k", "key15", *passphrase]:
        assert run("decrypt", *secret, stdin=sealed).stdout == b"data"
    assert reference.decrypt(sealed, key=key_bytes("key7")) == b"data"
    assert reference.decrypt(sealed, passphrase=b"open sesame") == b"data"
    assert "wrong key" in fails("decrypt", "-k", "key15", stdin=sealed)
    run("encrypt", *flags)
    assert "at most 16" in fails("encrypt", *flags, *passphrase, status=2)


def test_the_wrong_kind_of_secret(key):
    passphrase = ["--passphrase-file", write("passphrase", b"one")]
    by_passphrase = run("encrypt", *passphrase, "--cost", 10).stdout
    assert "opens with a passphrase" in fails("decrypt", "-k", key, stdin=by_passphrase)
    assert "opens with a key file" in fails("decrypt", *passphrase, stdin=seal(b""))
    assert "opens with a key file" in fails("decrypt", stdin=seal(b""))
    write("passphrase", b"two")
    assert "wrong passphrase" in fails("decrypt", *passphrase, stdin=by_passphrase)


def test_unknown_slots_are_skipped(key):
    sealed = seal(b"data")
    extended = with_slots(sealed, lambda slots: [(0, b""), (9, bytes(65535)), *slots])
    assert [result.stdout for result in from_file_and_pipe(extended)] == [b"data", b"data"]
    assert "MAC" in refusal(flip(extended, 1000))
    assert "newer" in refusal(with_slots(sealed, lambda slots: [(9, b"")]))


def test_hostile_headers(key):
    def passphrase_slot(cost):
        return 2, bytes(16) + bytes([cost]) + bytes(48)

    sealed = seal(b"data")
    for extra, message in [
        ([passphrase_slot(21)], "the limit is 20"),
        ([passphrase_slot(255)], "the limit is 20"),
        ([passphrase_slot(0)], "cost of 0"),
        ([passphrase_slot(20)] * 2, "two passphrase slots"),
        ([(1, bytes(63))], "wrong length"),
        ([(2, bytes(64))], "wrong length"),
        ([(9, b"")] * 16, "number of slots"),
    ]:
        assert message in refusal(with_slots(sealed, lambda slots, extra=extra: slots + extra))
    assert "number of slots" in refusal(with_slots(sealed, lambda slots: []))
    assert "newer fastaria" in refusal(b"fastaria\x02")
    assert "damaged" in refusal(b"fastaria\x00" + sealed[9:])


def test_other_tools_files_are_named(key):
    for start, advice in [
        (b"Salted__12345678", "fastaria enc -d"),
        (b"U2FsdGVkX18BAgME", "fastaria enc -d -a"),
        (b"LUKS\xba\xbe\x00\x02", "fastaria luks extract"),
        (b"age-encryption.org/v1\n", "age -d"),
        (key.read_bytes(), "it is a key file"),
        (b"%PDF", "not a sealed file"),
    ]:
        assert advice in fails("decrypt", stdin=start + bytes(100))


def test_damage_is_located_and_only_verified_data_is_released(key):
    plain = sample(40 * CHUNK + 5)
    sealed = seal(plain)
    for number in 0, 7, 8, 23, 40:
        position = HEADER + number * SEALED_CHUNK
        damaged = flip(flip(sealed, position + 3), len(sealed) - 1)
        for result in from_file_and_pipe(damaged, "--threads", 4, status=1):
            assert f"chunk {number}, at byte {position} ".encode() in result.stderr
            assert b"damaged" in result.stderr
            assert plain[: number * CHUNK].startswith(result.stdout)


def test_chunks_cannot_be_moved_or_added(key):
    sealed = seal(bytes(2 * CHUNK))
    header, first, second, last = (
        sealed[:HEADER],
        sealed[HEADER : HEADER + SEALED_CHUNK],
        sealed[HEADER + SEALED_CHUNK : -16],
        sealed[-16:],
    )
    for parts in [second, first, last], [first, last], [first, second, last, b"\0"]:
        assert "damaged" in refusal(header + b"".join(parts))
    assert "damaged" in refusal(seal(b"")[:HEADER] + first + second + last)


def test_truncation(key):
    sealed = seal(sample(PIECE + 100))
    edges = [HEADER + n * SEALED_CHUNK + d for n in (0, 1, 8) for d in (0, 1, 15, 16)]
    for size in 0, 5, 9, 12, 80, HEADER - 1, *edges, len(sealed) - 1:
        assert "truncated" in refusal(sealed[:size])
    assert f"ends at byte {HEADER + SEALED_CHUNK}" in refusal(sealed[: HEADER + SEALED_CHUNK])


@pytest.mark.parametrize("size", [2 * PIECE, 2 * PIECE + 77])
def test_ranges(key, size):
    plain = sample(size)
    sealed = seal(plain)
    for offset in 0, CHUNK + 1, PIECE, size - 1, size, size + 3 * CHUNK, 2**63 - 1:
        for length in 0, 1, PIECE, 2**64 - 2:
            for result in from_file_and_pipe(sealed, "--offset", offset, "--length", length):
                assert result.stdout == plain[offset : offset + length]
    assert run("decrypt", "-k", key, "--offset=17K", "sealed").stdout == plain[17 * 1024 :]


def test_a_range_needs_only_its_own_chunks(key):
    plain = sample(5 * CHUNK)
    damaged = flip(seal(plain), HEADER + 2 * SEALED_CHUNK)
    for offset, end in (5, 2 * CHUNK), (3 * CHUNK, 5 * CHUNK):
        for result in from_file_and_pipe(damaged, "--offset", offset, "--length", end - offset):
            assert result.stdout == plain[offset:end]
    assert "chunk 2" in refusal(damaged, "--length", 2 * CHUNK + 1)


def test_a_range_that_reaches_the_end_verifies_it(key):
    plain = sample(2 * CHUNK)
    sealed = seal(plain)
    for bad in sealed[:-16], flip(sealed, len(sealed) - 1):
        for offset, length in (5, 2 * CHUNK - 5), (5, 9 * CHUNK), (2 * CHUNK, 1), (9 * CHUNK, 1):
            assert "truncated" in refusal(bad, "--offset", offset, "--length", length)
        for result in from_file_and_pipe(bad, "--length", 2 * CHUNK - 1):
            assert result.stdout == plain[:-1]


def test_permissions_of_new_files(key):
    run("encrypt", "-k", key, "-o", "sealed")
    run("decrypt", "-k", key, "-o", "plain", "sealed")
    assert [os.stat(name).st_mode & 0o777 for name in ("sealed", "plain")] == [0o644, 0o600]


def test_a_block_device_as_the_input(key, block_device):
    plain = sample(3 * PIECE)
    assert reference.decrypt(seal(b"", block_device(plain)), key=key_bytes(key)) == plain


def test_a_file_that_misstates_its_size(key):
    for path in Path("/proc/version"), Path("/sys/devices/system/cpu/online"):
        assert reference.decrypt(seal(b"", path), key=key_bytes(key)) == path.read_bytes()


def test_standard_input_is_read_from_where_it_stands(key):
    with write("both", b"skip" + seal(b"data")).open("rb", buffering=0) as both:
        both.seek(4)
        assert run("decrypt", "-k", key, "--offset", 1, stdin=both).stdout == b"ata"


def test_a_device_that_is_too_small_is_left_alone(key, block_device):
    device = block_device(bytes(8192))
    plain = write("plain", sample(8193))
    for command, source in ("encrypt", plain), ("decrypt", write("sealed", seal(b"", plain))):
        assert "room for 8192" in fails(command, "-k", key, "--force", "-o", device, source)
    assert "same file" in fails("encrypt", "-k", key, "--force", "-o", device, device)
    assert device.read_bytes() == bytes(8192)
