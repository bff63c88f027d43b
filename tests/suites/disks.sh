# shellcheck shell=bash
# everyday: raw XTS images, and LUKS beside cryptsetup and qemu-img

need openssl cryptsetup-bin libcryptsetup-dev libjson-c-dev qemu-utils mount
need_python pytest
main_build
PATH=$PATH:/usr/sbin:/sbin

declarations=(gcc -fsyntax-only -Isrc tests/luks/declarations.c)
check "our declarations of libcryptsetup" "${declarations[@]}"
mkdir -p "$scratch/formats/luks"
sed 's/X(uint64_t, get_data_offset/X(int, get_data_offset/' src/formats/luks/cryptsetup.h \
    >"$scratch/formats/luks/cryptsetup.h"
check_fails "a wrong declaration is caught" get_data_offset "${declarations[@]}" -iquote "$scratch"

check_pytest "raw XTS" tests/cli/test_disk.py --basetemp "$scratch/py"
check_pytest "LUKS" tests/cli/test_luks.py --basetemp "$scratch/py"
