"""Past 32 bits, and in bounded memory. The inputs are sparse files."""

import shutil
import subprocess
from pathlib import Path

import pytest
import sealed_reference as reference
from harness import run, sample, write
from peers import openssl_enc, xts

MIB, GIB = 2**20, 2**30


def sparse(name, size, tail=b""):
    with open(name, "wb") as file:
        file.truncate(size)
        file.seek(size - len(tail))
        file.write(tail)


def shell(script):
    subprocess.run(["bash", "-o", "pipefail", "-ec", script], check=True)


def peak(name):
    """In bytes, from the report of GNU time."""
    return int(Path(name).read_text()) * 1024


def measured(name):
    return f"/usr/bin/time -f %M -o {name} fastaria"


def test_a_sealed_file_over_4_gib(key):
    if shutil.disk_usage(".").free < 5 * GIB:
        pytest.skip("it needs 5 GiB of free space")
    tail = sample(50_000)
    sparse("plain", 4 * GIB + len(tail), tail)
    run("encrypt", "-k", key, "-o", "sealed", "plain")

    number = 4 * GIB // reference.CHUNK + 1
    with open("sealed", "rb") as sealed:
        open_chunk = reference.open_body(sealed, key=reference.read_key(key.read_text()))
        sealed.seek(number * 16400, 1)
        assert open_chunk(number, sealed.read(16400)) == tail[16384:32768]
    assert run("decrypt", "-k", key, "--offset", 4 * GIB - 3, "sealed").stdout == bytes(3) + tail
    shell(f"{measured('peak')} decrypt -k key sealed | cmp - plain; rm sealed")
    assert peak("peak") < 64 * MIB


def test_memory_does_not_grow_with_the_file(key):
    for size in 64 * MIB, 10 * GIB:
        sparse("plain", size)
        shell(f"{measured(size)} encrypt -k key --threads 2 -o /dev/null plain")
    assert peak(f"{10 * GIB}") < min(64 * MIB, peak(f"{64 * MIB}") + 2 * MIB)


def test_memory_with_many_threads_and_a_slow_reader(key):
    sparse("plain", 256 * MIB)
    shell(
        f"{measured('sealing')} encrypt -k key --threads 1024 plain"
        f" | {measured('opening')} decrypt -k key --threads 1024 | (sleep 1; cmp - plain)"
    )
    assert max(peak("sealing"), peak("opening")) < 64 * MIB


def test_memory_with_the_largest_header(key):
    Path("hostile").write_bytes(reference.header_without_mac([(9, bytes(65535))] * 16) + bytes(99))
    shell(f"! {measured('peak -q')} decrypt -k key hostile")
    assert peak("peak") < 16 * MIB


def test_enc_and_disk_over_4_gib():
    key, tail = sample(32), sample(512)
    sparse("plain", 4 * GIB + len(tail), tail)
    write("key", key)
    ctr = ["-aria-256-ctr", "-K", key.hex(), "-iv"]
    shell(f"{measured('enc')} enc {' '.join(ctr)} {0:032x} -in plain | tail -c 512 >ctr")
    disk = "disk encrypt --cipher aria-xts-plain64 --key-file key plain"
    shell(f"{measured('disk')} {disk} | tail -c 512 >xts")
    assert Path("ctr").read_bytes() == openssl_enc(*ctr, f"{4 * GIB // 16:032x}", stdin=tail)
    assert Path("xts").read_bytes() == xts("aria", key, tail, 512, [4 * GIB // 512])
    assert max(peak("enc"), peak("disk")) < 64 * MIB


@pytest.mark.parametrize(
    ("forward", "backward"),
    [
        ("enc -aria-128-ctr -k pw -a -A", "enc -aria-128-ctr -k pw -a -d"),
        (
            "egov encrypt --form file --passphrase-file pw",
            "egov decrypt --form file --passphrase-file pw",
        ),
    ],
)
def test_memory_with_one_long_line_of_base64(forward, backward):
    sparse("plain", 256 * MIB)
    write("pw", b"pw")
    shell(
        f"{measured('writing')} {forward} <plain | {measured('reading')} {backward} | cmp - plain"
    )
    assert max(peak("writing"), peak("reading")) < 64 * MIB
