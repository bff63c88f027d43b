# shellcheck shell=bash
# slow: files over 4 GiB, and peak memory up to 10 GiB

need time openssl
need_python pytest
main_build

check_pytest "large files" --basetemp "$scratch/py" tests/cli/test_large.py
