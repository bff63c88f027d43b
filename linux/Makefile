# SPDX-License-Identifier: MIT OR GPL-2.0-only
#   make                builds $(OUT)/fastaria.ko, for the kernel whose headers are in $(KDIR)
#   make install-dkms   puts the sources where DKMS looks for them, and prints their name

here := $(CURDIR)
root := $(dir $(here))
version := $(shell sed -n 's/^.define FASTARIA_VERSION "\(.*\)"/\1/p' ../include/fastaria/fastaria.h)

KDIR ?= /lib/modules/$(shell uname -r)/build
OUT ?= $(root)build/linux
SOURCE_TREE ?= /usr/src
dkms_folder := $(DESTDIR)$(SOURCE_TREE)/fastaria-$(version)

.PHONY: modules clean install-dkms

modules:
	@test -f $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	mkdir -p $(OUT)
	ln -sf $(here)/Kbuild $(OUT)/Kbuild
	$(MAKE) -C $(KDIR) M=$(abspath $(OUT)) modules

clean:
	test ! -e $(OUT)/Kbuild || $(MAKE) -C $(KDIR) M=$(abspath $(OUT)) clean

install-dkms:
	rm -rf $(addprefix $(dkms_folder)/,include src linux)
	mkdir -p $(dkms_folder)
	cp -R ../LICENSE ../include ../src $(here) $(dkms_folder)
	sed 's/#MODULE_VERSION#/$(version)/' dkms.conf >$(dkms_folder)/dkms.conf
	@echo fastaria/$(version)
