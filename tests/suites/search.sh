# shellcheck shell=bash
# everyday: key search on the CPU: the engine and the command

need_python pytest
main_build

check "the engine" test_gpu_search
check_pytest "the command" --basetemp "$scratch/py" tests/cli/test_search.py
