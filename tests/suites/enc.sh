# shellcheck shell=bash
# everyday: the files of `openssl enc` and of eGovFrame

need openssl
need_python pytest
main_build

if need_peers; then
    export FASTARIA_NEW_OPENSSL=$tools/peers/bin/openssl
fi
check "the C API of enc, eGovFrame and raw disks" test_legacy
check_pytest "enc beside openssl enc" tests/cli/test_enc{,_options}.py --basetemp "$scratch/py"
check_pytest "eGovFrame" tests/cli/test_egov.py --basetemp "$scratch/py"
