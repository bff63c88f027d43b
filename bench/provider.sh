#!/usr/bin/env bash
# Measures the OpenSSL provider beside the default one: `openssl speed` at each of its sizes, and a
# download from nginx. The two sides take turns, and each one's best round counts.
#
# Usage: bench/provider.sh [[-decrypt] CIPHER | nginx]...     By default: aria-128-gcm nginx
#   OPENSSL   the openssl command to time      ROUNDS    by default 3
#   MODULES   the folder with fastaria.so; by default it is built
set -euo pipefail

# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../scripts/lib.sh"
# shellcheck source=tests/provider/nginx.sh
source "$root/tests/provider/nginx.sh"

openssl=${OPENSSL:-openssl}
rounds=${ROUNDS:-3}
[[ ${MODULES:-} ]] || build release
export OPENSSL_MODULES=${MODULES:-$builds/release/lib/ossl-modules}
declare -A configs=([default]=/dev/null [fastaria]=$root/openssl-provider/fastaria.cnf) ports=()

# race LABEL FUNCTION [ARGUMENT...]: the function gets a side's name first, and prints bytes a second.
race() {
    local round side
    for ((round = 0; round < rounds; round++)); do
        for side in default fastaria; do
            echo "$side $(OPENSSL_CONF=${configs[$side]} "$2" "$side" "${@:3}")"
        done
    done | awk -v label="$1" '
        !($2 > 0) { failed = 1 }
        $2 > best[$1] { best[$1] = $2 }
        END {
            if (failed) { print label ": a run failed" > "/dev/stderr"; exit 1 }
            printf "%-34s %10.1f %10.1f %7.2f\n", label, best["default"] / 1e6, best["fastaria"] / 1e6,
                best["fastaria"] / best["default"]
        }'
}

speed() {
    "$openssl" speed -mr -seconds 1 "${@:2}" 2>/dev/null | awk -F : '/^\+F:/ { print $NF }'
}

download_speed() {
    download "$site" "${ports[$1]}" ECDHE-ARIA128-GCM-SHA256 -o /dev/null -w '%{speed_download}'
}

race_nginx() (
    need_nginx || die "could not get Debian's nginx"
    site=$(mktemp -d) servers=()
    trap 'kill "${servers[@]}"; rm -rf "$site"' EXIT
    make_site "$site" 512M
    for side in default fastaria; do
        start_nginx "$site" OPENSSL_CONF="${configs[$side]}"
        servers+=("$nginx_pid") ports[$side]=$nginx_port
    done
    race "nginx to curl, 512 MiB" download_speed
)

backend=$(OPENSSL_CONF=${configs[fastaria]} "$openssl" list -providers -verbose |
    awk '$1 == "fastaria" { ours = 1 } ours && /build info/ { print $3; exit }')
[[ $backend ]] || die "$openssl cannot load $OPENSSL_MODULES/fastaria.so"
echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -n 1); $("$openssl" version | cut -d ' ' -f 1,2); back end $backend"
printf '%-34s %10s %10s %7s\n' "MB/s, best of $rounds" default fastaria ratio

(($#)) || set -- aria-128-gcm nginx
direction=()
for name; do
    case $name in
    nginx) race_nginx ;;
    -decrypt) direction=(-decrypt) ;;
    *)
        for size in 16 64 256 1024 8192 16384; do
            race "$name${direction[*]}, $size bytes" speed "${direction[@]}" -bytes $size -evp "$name"
        done
        direction=()
        ;;
    esac
done
