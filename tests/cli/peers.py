"""Other people's tools, and plain references built on OpenSSL's ECB."""

import subprocess


def tool(*args, stdin=b"", status=0, **options):
    """Runs another program, and checks its exit status unless that is None."""
    result = subprocess.run(
        [*map(str, args)], input=stdin, capture_output=True, timeout=120, **options
    )
    assert status in (None, result.returncode), result.stderr.decode(errors="replace")
    return result


def openssl_enc(*args, stdin=b""):
    return tool("openssl", "enc", *args, stdin=stdin).stdout


def ecb(algorithm, key, data):
    return openssl_enc(f"-{algorithm}-{8 * len(key)}-ecb", "-nopad", "-K", key.hex(), stdin=data)


def xor(a, b):
    return (int.from_bytes(a, "big") ^ int.from_bytes(b, "big")).to_bytes(len(a), "big")


def xts(algorithm, key, data, sector_size, tweaks):
    """IEEE 1619 encryption of sectors of whole blocks, each with its tweak as a number."""
    data_key, tweak_key = key[: len(key) // 2], key[len(key) // 2 :]
    starts = ecb(algorithm, tweak_key, b"".join(t.to_bytes(16, "little") for t in tweaks))
    masks = bytearray()
    for at in range(0, len(starts), 16):
        mask = int.from_bytes(starts[at : at + 16], "little")
        for _ in range(sector_size // 16):
            masks += mask.to_bytes(16, "little")
            mask = (mask << 1) ^ ((1 << 128 | 0x87) if mask >> 127 else 0)
    assert len(masks) == len(data)
    return xor(ecb(algorithm, data_key, xor(data, masks)), masks)
