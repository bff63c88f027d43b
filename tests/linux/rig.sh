# shellcheck shell=bash
# Boots Debian's kernels in QEMU, with no network card. They are unpacked into $builds/kernels and
# never installed, and no module is ever loaded on this machine.

: "${builds:?}" "${root:?}" "${scratch:?}"

# The part of a kernel's modules that the guest needs, with what they depend on.
guest_modules=(af_alg algif_skcipher algif_aead algif_hash tcrypt tls dm-crypt loop virtio_pci virtio_blk
    ecb cbc cfb ctr xts gcm cmac ghash-generic)

# release_of META_PACKAGE: such as 6.1.0-37-amd64. Empty if apt has no such package.
release_of() {
    apt-cache depends "$1" 2>/dev/null | sed -n 's/.*Depends: linux-image-//p' | head -n 1
}

# fetch_kernel RELEASE: its image, modules and headers, in $builds/kernels/RELEASE.
fetch_kernel() {
    local release=$1 folder=$builds/kernels/$1 package packages
    [[ ! -e $folder/complete ]] || return 0
    mapfile -t packages < <(apt-cache depends "linux-headers-$release" | grep -oE 'linux-(headers-.*-common|kbuild-.*)$')
    rm -rf "$folder" && mkdir -p "$folder" &&
        (cd "$folder" && apt-get -qq download "linux-image-$release" "linux-headers-$release" "${packages[@]}") || return
    for package in "$folder"/*.deb; do
        dpkg-deb --fsys-tarfile "$package" |
            tar -x -C "$folder" --exclude='*/kernel/sound' --exclude='*/kernel/fs' --exclude='*/kernel/drivers/'{gpu,net,media,scsi} || return
        rm "$package"
    done
    sed -i "s|^include /usr|include $folder/usr|" "$(headers_of "$release")/Makefile" &&
        depmod -b "$folder" "$release" && touch "$folder/complete"
}

headers_of() {
    echo "$builds/kernels/$1/usr/src/linux-headers-$1"
}

# add_program FROM TO: with its shared libraries, under the current folder.
add_program() {
    install -D "$1" "./$2"
    ldd "$1" | grep -oE '/[^ ]+' | xargs cp --parents -L -t .
}

# make_ramdisk RELEASE: from the files that are already in $scratch/RELEASE/ramdisk.
make_ramdisk() (
    release=$1 folder=$builds/kernels/$1
    cd "$scratch/$release/ramdisk" || exit
    install -D /bin/busybox bin/busybox
    cp "$root/tests/linux/init" .
    add_program "$(command -v linux-guest)" bin/linux-guest
    add_program "$(command -v cryptsetup)" sbin/cryptsetup
    add_program "$(command -v kmod)" sbin/modprobe
    for module in "${guest_modules[@]}"; do
        modprobe -d "$folder" -S "$release" --show-depends "$module" 2>/dev/null || true
    done | sed -n "s|^insmod $folder/\([^ ]*\).*|\1|p" | sort -u | tar -c -C "$folder" -T - | tar -x
    cp "$folder/lib/modules/$release"/modules.{order,builtin,builtin.modinfo} "lib/modules/$release"
    mv fastaria.ko "lib/modules/$release"
    depmod -b . "$release"
    find . | cpio -o -H newc --quiet >../ramdisk.cpio
)

# boot RELEASE NAME ARGUMENTS: runs the guest with two empty disks. They and its output end up in
# $scratch/RELEASE/NAME. QEMU exits with 0 whatever happened, so only that output tells.
boot() {
    local release=$1 run=$scratch/$1/$2
    mkdir "$run"
    truncate -r "$scratch/disk.plain" "$run"/disk-{512,4096}
    timeout --foreground 900 qemu-system-x86_64 -accel tcg -cpu max -m 512 -nic none -display none -monitor none \
        -no-reboot -serial "file:$run/output" \
        -drive "file=$run/disk-512,format=raw,if=virtio" -drive "file=$run/disk-4096,format=raw,if=virtio" \
        -kernel "$builds/kernels/$release/boot/vmlinuz-$release" -initrd "$scratch/$release/ramdisk.cpio" \
        -append "console=ttyS0 loglevel=1 panic=-1 log_buf_len=1M $3" </dev/null
}

# guest_passed RUN STEP: shows what the step printed, or else the end of the guest's output.
guest_passed() {
    local output
    output=$(tr -d '\r' <"$1/output" | sed -n "s/^@@ $2 //p")
    if [[ $output ]]; then echo "$output"; else tail -n 30 "$1/output"; fi
    [[ ${output##*$'\n'} == passed ]]
}
