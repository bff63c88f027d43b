# shellcheck shell=bash
# everyday: batches of records, sealed values, and the engine's threads, affinity and forks

main_build

for test in $(engine-tests --list); do
    check "${test//_/ }" engine-tests "$test"
done
check "the benchmark runs" engine-bench 1000 1
