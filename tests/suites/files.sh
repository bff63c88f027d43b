# shellcheck shell=bash
# everyday: sealed files, the command line, and that no command ever loses data

need zsh fish mandoc mount util-linux libcryptsetup12
need_python pytest
main_build

cli_tests() {
    check_pytest "$1" --basetemp "$scratch/py" "${@:2}"
}

check "the pipeline" test_pipeline
check "the C API of sealed files" test_sealed
cli_tests "sealed files, keys and passphrases" tests/cli/test_{sealed,secrets}.py
cli_tests "help, messages, the manual and completions" tests/cli/test_command_line.py
cli_tests "nothing is ever lost" tests/cli/test_{nothing_lost,permissions}.py
