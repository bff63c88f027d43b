"""Runs the public vectors through test firmware."""

import os
from functools import cache
from pathlib import Path

import pytest
from protocol import Op, Request, Status


@cache
def load(mode):
    folder = Path(os.environ["FASTARIA_VECTORS"])
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no public vectors in {folder}")
    lines = [
        line for path in sorted(folder.glob("*.txt")) for line in path.read_text().splitlines()
    ]
    chosen = [line for line in lines if line.startswith(f"alg=aria mode={mode} ")]
    assert chosen, f"no vectors for {mode}"
    return [dict(field.split("=", 1) for field in line.split()) for line in chosen]


def steps(case, in_place):
    """Each request, and the fields that its answer must have. A status of 0 is implied."""
    key, iv, aad, pt, ct, tag = (
        bytes.fromhex(case.get(name, "")) for name in ("key", "iv", "aad", "pt", "ct", "tag")
    )
    shift = 0 if in_place else max(len(pt), len(ct))
    if len(key) not in (16, 24, 32):
        assert case["result"] == "invalid"
        yield Request(Op.ENCRYPT_KEY, key), {"status": Status.KEY_LENGTH}
        return
    yield Request(Op.ENCRYPT_KEY, key), {}
    match case["mode"], case["result"]:
        case "ecb", "valid":
            blocks = [(pt[i : i + 16], ct[i : i + 16]) for i in range(0, len(pt), 16)]
            shift = min(shift, 16)
            yield from ((Request(Op.BLOCK, p, shift=shift), {"out": c}) for p, c in blocks)
            yield Request(Op.DECRYPT_KEY, key), {}
            yield from ((Request(Op.BLOCK, c, shift=shift), {"out": p}) for p, c in blocks)
        case "ctr", "valid":
            yield Request(Op.CTR, pt, iv, shift=shift), {"out": ct}
            yield Request(Op.CTR, ct, iv, shift=shift), {"out": pt}
        case "cmac", "valid":
            yield Request(Op.CMAC, pt, tag=bytes(len(tag))), {"tag": tag}
            yield Request(Op.CMAC_VERIFY, pt, tag=tag), {}
        case "cmac", "invalid":
            yield Request(Op.CMAC_VERIFY, pt, tag=tag), {"status": Status.AUTH}
        case "ccm", "valid":
            yield Request(Op.CCM_SEAL, pt, iv, aad, bytes(len(tag)), shift), {"out": ct, "tag": tag}
            yield Request(Op.CCM_OPEN, ct, iv, aad, tag, shift), {"out": pt}
        case "ccm", "invalid":
            yield Request(Op.CCM_OPEN, ct, iv, aad, tag, shift), ccm_refusal(iv, ct, tag)
        case _:
            raise ValueError(case["id"])


def ccm_refusal(nonce, ct, tag):
    if not 7 <= len(nonce) <= 13:
        return {"status": Status.NONCE_LENGTH}
    if len(tag) not in range(4, 17, 2):
        return {"status": Status.TAG_LENGTH}
    return {"status": Status.AUTH, "out": bytes(len(ct))}


def check_vectors(target, image, modes, every=1):
    cases = [case for mode in modes for case in load(mode)[::every]]
    plan = [(case["id"], *step) for i, case in enumerate(cases) for step in steps(case, i % 2)]
    answers = target.ask(image, [request for _, request, _ in plan])
    for (name, request, fields), answer in zip(plan, answers, strict=True):
        expected = {"status": 0, **fields}
        got = {field: getattr(answer, field) for field in expected}
        assert got == expected, f"wrong answer to {request.op.name} in {name}"
