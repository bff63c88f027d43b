# shellcheck shell=bash
# slow: clang-format, clang-tidy, ruff, mypy and shellcheck

need git clang-format-19 clang-tidy-19 shellcheck python3-dev
need_python ruff mypy numpy distributed cryptography matplotlib # the last four for their types
main_build

sources() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

mapfile -t c_files < <(sources '*.c' '*.h' '*.cu' '*.cl' '*.cc' '*.ino')
mapfile -t shell_files < <(sources | xargs -d '\n' grep -lIE '^#(!.*[/ ](ba)?sh$| shellcheck shell=)')

check clang-format clang-format-19 --dry-run --Werror "${c_files[@]}"
check clang-tidy run-clang-tidy-19 -quiet -j "$jobs" -p "$FASTARIA_BUILD" "^$root/(?!build/)"
check "ruff check" ruff check --no-cache
check "ruff format" ruff format --no-cache --check
check mypy mypy --cache-dir "$scratch"
check shellcheck shellcheck "${shell_files[@]}"
check "generated files are current" python3 scripts/constants --check
