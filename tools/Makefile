# SPDX-License-Identifier: GPL-2.0-only
# The programs that run in the test machine; tools/vm/run builds them.

O ?= ../build/guest
CC := $(CROSS_COMPILE)gcc
CFLAGS := -std=gnu11 -O2 -g -Wall -Werror -D_GNU_SOURCE -fno-omit-frame-pointer -pthread \
	  -I../include -Ivm/guest -Itesting/lib -MMD -MP

BIN := $(O)/root/usr/local/bin
LIB := $(O)/root/usr/lib/aarch64-linux-gnu
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))
testlib := $(call objects,testing/lib/*.c)

# root/ goes into every guest.
guest: $(O)/root/init $(O)/root/inspect \
       $(patsubst testing/%,$(O)/root/%,$(wildcard testing/released/sysfs-*)) \
       $(addprefix $(BIN)/,l2vm-relay l2test l2work l2bench l2stat-bench l2demo shop l2miss \
			    l2share l2share-static)

$(BIN)/l2vm-relay: $(call objects,vm/guest/relay.c)
$(BIN)/l2test: $(call objects,testing/guest/harness.c testing/guest/oracle.c \
				 testing/guest/observe.c \
				 testing/guest/test_*.c) $(testlib)
$(BIN)/l2work: $(call objects,testing/guest/work.c) $(testlib)
$(BIN)/l2miss: $(call objects,testing/guest/miss.c)
$(BIN)/l2share $(BIN)/l2share-static: $(call objects,testing/guest/share.c)
$(BIN)/l2share: $(LIB)/libl2share.so
$(BIN)/l2share-static: $(call objects,testing/guest/share-library.c)
$(BIN)/l2bench: $(call objects,testing/bench/bench.c) $(testlib)
$(BIN)/l2stat-bench: $(call objects,testing/bench/l2stat.c) $(testlib)
$(BIN)/shop: $(call objects,demo/shop.c)
$(BIN)/l2demo: $(call objects,demo/demo.c)

# A call graph by frame pointers skips the caller of a function that has no frame.
$(O)/obj/testing/guest/work.o $(O)/obj/demo/%.o: CFLAGS += -mno-omit-leaf-frame-pointer
# Atomics in line, as a server build has them, so that samples name their caller.
$(O)/obj/demo/demo.o: CFLAGS += -mno-outline-atomics

$(O)/obj/testing/guest/share-library.o: CFLAGS += -fPIC
$(BIN)/l2share-static: private CFLAGS += -static

$(LIB)/libl2share.so: $(call objects,testing/guest/share-library.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -Wl,-soname,$(@F) -o $@ $^

$(O)/root/init $(O)/root/inspect: $(O)/root/%: vm/guest/%
	install -D $< $@

$(O)/root/released/%: testing/released/%
	install -D $< $@

$(BIN)/%:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $^

$(O)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

-include $(shell find $(O) -name '*.d' 2>/dev/null)

.PHONY: guest
