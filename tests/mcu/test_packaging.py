"""mcu/ as its users install it: by hand, in Arduino, and in PlatformIO."""

import json
import re

import pytest
from protocol import Op, Request
from targets import HOST, ROOT, SCRATCH, avr_simulator, compile_all, new_folder, run

MCU = ROOT / "mcu"


def test_manifests_agree_with_the_project():
    header = (ROOT / "include/fastaria/fastaria.h").read_text()
    version = re.search(r'define FASTARIA_VERSION "(.*)"', header)[1]
    lines = (MCU / "library.properties").read_text().splitlines()
    arduino = dict(line.split("=", 1) for line in lines)
    platformio = json.loads((MCU / "library.json").read_text())
    assert arduino["version"] == platformio["version"] == version
    assert arduino["name"] == platformio["name"]
    assert (MCU / "src" / arduino["includes"]) == (MCU / "src" / platformio["headers"])
    assert (MCU / "src" / arduino["includes"]).exists()
    assert (MCU / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_example_in_the_docs():
    page = (ROOT / "docs/microcontrollers.md").read_text()
    folder = new_folder()
    (folder / "mcu").symlink_to(MCU)
    (folder / "main.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    run("sh", "-ec", re.search(r"```sh\n(avr-gcc .*?)```", page, re.S)[1], cwd=folder)
    run(HOST.link(compile_all(HOST.compiler, folder / "main.c") + HOST.library(None)))


@pytest.mark.parametrize(
    ("board", "chip"), [("uno", "atmega328p"), ("mega:cpu=atmega2560", "atmega2560")]
)
def test_example_sketch_runs(board, chip):
    libraries, build = new_folder(), new_folder()
    (libraries / "fastaria-tiny").symlink_to(MCU)
    run(
        *("arduino-builder", "-hardware", "/usr/share/arduino/hardware"),
        *("-hardware", "/usr/share/arduino-builder", "-tools", "/usr/share/arduino-builder"),
        *("-libraries", libraries, "-fqbn", f"arduino:avr:{board}", "-build-path", build),
        # Debian's Arduino core uses this macro, which Debian's avr-gcc hides from C++.
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        MCU / "examples/SealedReading/SealedReading.ino",
    )
    run(avr_simulator(), chip, build / "SealedReading.ino.elf", "17000000")
    lines = re.findall(r"(\w{36}) holds (\d+)\n", (SCRATCH / "answers").read_text())
    assert len({packet for packet, _ in lines}) == 2

    for text, reading in lines:
        packet = bytes.fromhex(text)
        key = Request(Op.ENCRYPT_KEY, bytes(range(16)))
        opening = Request(Op.CCM_OPEN, packet[8:10], packet[:8], tag=packet[10:])
        answer = HOST.ask(HOST.firmware(None), [key, opening])[1]
        assert (answer.status, answer.out) == (0, int(reading).to_bytes(2, "big"))
