"""The older formats over several of a GPU's pieces, on the device FASTARIA_TEST_DEVICE names."""

import os

import pytest
from harness import run, sample, write

PLAIN = sample((8 << 20) + 4096)  # three of a GPU's pieces
DEVICE = ["--device", os.environ.get("FASTARIA_TEST_DEVICE", "opencl")]
RAW = ["-K", "5a" * 32, "-iv", "ff" * 13 + "fc0000"]


@pytest.mark.parametrize(
    ("forward", "backward", "flags"),
    [
        ("enc -e", "enc -d", ["-aria-256-ctr", *RAW]),
        ("enc -e", "enc -d", ["-aria-256-ecb", "-a", *RAW]),
        (
            "disk encrypt",
            "disk decrypt",
            ["--cipher", "aria-xts-plain64", "--key-file", "key", "--sector-size", 4096],
        ),
        (
            "disk encrypt",
            "disk decrypt",
            ["--cipher", "aes-xts-plain64", "--key-file", "key", "--iv-offset", 7],
        ),
        ("egov encrypt", "egov decrypt", ["--form", "file", "--passphrase-file", "pw"]),
    ],
    ids=["ctr", "ecb", "aria-xts", "aes-xts", "egov"],
)
def test_the_same_bytes(forward, backward, flags):
    write("key", sample(64))
    write("pw", b"pw")
    expected = run(*forward.split(), *flags, stdin=PLAIN).stdout
    assert run(*forward.split(), *flags, *DEVICE, stdin=PLAIN).stdout == expected
    assert run(*backward.split(), *flags, *DEVICE, stdin=expected).stdout == PLAIN


def test_luks():
    passphrase = ["--passphrase-file", write("pw", b"pw")]
    cheap = ["--pbkdf", "pbkdf2", "--pbkdf-force-iterations", 1000]
    run("luks", "create", *passphrase, *cheap, *DEVICE, "-o", "image", stdin=PLAIN)
    for device in ([], DEVICE):
        assert run("luks", "extract", *passphrase, *device, "image").stdout == PLAIN
