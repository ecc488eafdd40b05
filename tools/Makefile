# SPDX-License-Identifier: GPL-2.0-only
# The programs that run in the test machine; tools/vm/run builds them.

O ?= ../build/guest
CC := $(CROSS_COMPILE)gcc
CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE \
	  -fno-omit-frame-pointer -I../include -Ivm/guest

# root/ goes into every guest; the rest is put there by whoever needs it.
guest: $(O)/root/init $(O)/root/usr/local/bin/l2vm-relay

$(O)/root/init: vm/guest/init
	install -D $< $@

$(O)/root/usr/local/bin/l2vm-relay: vm/guest/relay.c vm/guest/port.h vm/model/port.h
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $<

.PHONY: guest
