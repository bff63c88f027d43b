# shellcheck shell=bash
# slow: no branch or address in libfastaria depends on a secret, by valgrind, MemorySanitizer and stepping

# shellcheck source=tests/core/rigs.sh
source tests/core/rigs.sh
need valgrind clang-19 libclang-rt-19-dev libsimde-dev libzydis-dev
main_build

levels=(-O1 -Os -O2)

# on BACKENDS COMMAND...
on() {
    FASTARIA_TEST_BACKENDS=$1 timeout 1200 "${@:2}"
}

# valgrind follows the machine code, but offers no GFNI, VAES or AVX-512. Those are stepped through.
valgrind=(valgrind -q --error-exitcode=9 --exit-on-first-error=yes)
seen=$(without "$(backends_under valgrind -q)" table)
stepped=
! on_x86 || stepped=$(without "$(native_backends)" "table $seen")
ran "machine code, under valgrind" "$seen"
[[ ! $stepped ]] || ran "machine code, step by step" "$stepped"
for cc in gcc clang-19; do
    for level in "${levels[@]}"; do
        settings=(CC="$cc" FLAGS="$level -g1 -gdwarf-4" LIBRARY_FLAGS="-fPIC -include core/taint.h"
            ISAS="$(isas_for "$seen $stepped")")
        folder=$builds/rig-valgrind-$cc$level
        rig "valgrind-$cc$level" core-secrets "${settings[@]}"
        check "valgrind, $cc $level" on "$seen" "${valgrind[@]}" "$folder/core-secrets"
        [[ $stepped ]] || continue
        rig "valgrind-$cc$level" core-traces "${settings[@]}"
        check "stepping, $cc $level" on "$stepped" "$folder/core-traces" kernels
    done
    check_fails "valgrind catches table, $cc" "Use of uninitialised value" \
        on table "${valgrind[@]}" "$folder/core-secrets"
    [[ $stepped ]] || continue
    check_fails "stepping catches table, $cc" "an address depends" on table "$folder/core-traces" kernels
    check_fails "stepping catches a branch, $cc" "a branch depends" "$folder/core-traces" planted-branch
done

# MemorySanitizer follows the compiler's intermediate code. It takes an operand of inline assembly
# for a leak, so the barriers against the optimiser are left out, which can only add findings.
msan() {
    rig "$1" core-secrets CC=clang-19 FLAGS="$2 -g1 -DTAINT_BY_MSAN -fsanitize=memory -fno-sanitize-memory-param-retval" \
        LIBRARY_FLAGS="-include core/taint.h '-D__asm__(...)='" "${@:3}"
    program=$builds/rig-$1/core-secrets
}

# It has no rules for GFNI or for AVX-512's three-input logic, so those back ends are emulated.
emulated=
! on_x86 || emulated=$(xargs <<<"$(foreign_backends) $(native_backends | grep -oE '\S*(avx512|gfni)\S*' || true)")
native=$(without "$(native_backends)" "table $emulated")
ran "intermediate code, under MemorySanitizer" "$native"
for level in "${levels[@]}"; do
    msan "msan$level" "$level" ISAS="$(isas_for "$native")"
    check "MemorySanitizer, $level" on "$native" "$program"
done
check_fails "MemorySanitizer catches table" use-of-uninitialized-value on table "$program"

if [[ $emulated ]]; then
    ran "the same, with emulated instructions" "$emulated"
    msan msan-simde -O1 EMULATED=1
    check "MemorySanitizer on SIMDe, -O1" on "$emulated" "$program"
fi

unseen=$(without "$native $emulated" "$seen $stepped")
[[ ! $unseen ]] || skip "the machine code of $unseen" "neither valgrind nor this CPU can run it"
