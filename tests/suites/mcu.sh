# shellcheck shell=bash
# slow: mcu/ on AVR, MSP430, Cortex-M and the host; libfastaria on a bare Cortex-M3

# shellcheck source=tests/mcu/packages.sh
source tests/mcu/packages.sh
need "${mcu_packages[@]}" libssl-dev arduino-builder arduino-core-avr
need_python pytest

check_pytest "the microcontroller library" tests/mcu/test_tiny.py
check_pytest "its examples and manifests" tests/mcu/test_packaging.py
check_pytest "libfastaria on a Cortex-M3" tests/mcu/test_freestanding.py
