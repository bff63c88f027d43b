# shellcheck shell=bash
# slow: libfastaria under AddressSanitizer and UndefinedBehaviorSanitizer, by gcc and by clang

# shellcheck source=tests/core/rigs.sh
source tests/core/rigs.sh
need clang-19 libclang-rt-19-dev
main_build

backends=$(native_backends)
ran natively "$backends"
for cc in gcc clang-19; do
    rig "asan-$cc" core-tests CC="$cc" FLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all" \
        LIBRARY_FLAGS=-DFA_UNROLL= ISAS="$(isas_for "$backends")"
    check "$cc" run_tests 30 "$backends" "$builds/rig-asan-$cc/core-tests"
done
