# shellcheck shell=bash
# slow: libfastaria under ASan and UBSan, by gcc and by clang; and what clang leaves on the stack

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

# The core suite has looked at gcc's build.
test_build clang -DCMAKE_C_COMPILER=clang-19 -DFASTARIA_CORE_ONLY=ON
check "no secret stays on the stack, with clang" "$builds/clang/bin/core-tests" residue
