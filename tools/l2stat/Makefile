# SPDX-License-Identifier: GPL-2.0-only
# make [O=FOLDER] [STATIC=1] [install|uninstall] [DESTDIR=...] [PREFIX=...] [DYGRAPHS=FOLDER]

SRC	:= $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
O	?= $(SRC)/build
PREFIX	?= /usr/local
CFLAGS	?= -O2 -g
# The plotting library that goes into HTML reports. Without it, only those are missing.
DYGRAPHS ?= /usr/share/javascript/dygraphs
ifeq ($(origin CC),default)
CC	:= $(CROSS_COMPILE)gcc
endif

OWN_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter \
	     -Wno-missing-field-initializers -I$(SRC) -I$(O)
LINKAGE	:= $(if $(filter 1,$(STATIC)),-static)
# libdw gives source lines and variables' names. Without it, only those are missing.
links-with = $(shell printf '\043include <elfutils/libdwfl.h>\n%s' \
	       'int main(void) { return !dwfl_report_elf(0, 0, 0, 0, 0, 0); }' | \
	       $(CC) $(CPPFLAGS) $(LDFLAGS) -o /dev/null -x c - $(1) $(LINKAGE) 2>/dev/null && echo $(1))
LIBDW	:= $(or $(call links-with,-ldw -lelf),$(call links-with,-ldw -lelf -lz -llzma -lbz2), \
	     $(call links-with,-ldw -lelf -lz -llzma -lbz2 -lzstd))
OWN_FLAGS += $(if $(LIBDW),-DHAVE_LIBDW)
LIBS	:= -ljansson -lpcre2-8 -lncursesw -ltinfo $(LIBDW) -lm $(LINKAGE)
# The stages, from the bottom up. Each includes headers only from itself and from those before it.
STAGES	:= base catalog machine plan source code derive sink cmd
SOURCES	:= $(sort $(wildcard $(STAGES:%=$(SRC)/%/*.c)))
OBJECTS	:= $(patsubst %.c,$(O)/%.o,$(notdir $(SOURCES)))
# The portable names come last, since a cluster's list may define them too.
PORTABLE := $(SRC)/events/portable.json
LISTS	:= $(filter-out $(PORTABLE),$(sort $(wildcard $(SRC)/events/*.json))) $(PORTABLE)
MADE	:= built_in.h core-types.h hardware.h platforms.h standard-events.h page-script.h \
	   page-style.h page-flags
PLOTS	:= $(wildcard $(DYGRAPHS)/dygraph.min.js $(DYGRAPHS)/dygraph.min.css)

BIN	:= $(DESTDIR)$(PREFIX)/bin/l2stat
MAN	:= $(DESTDIR)$(PREFIX)/share/man/man1/l2stat.1
COMPLETION := $(DESTDIR)$(PREFIX)/share/bash-completion/completions/l2stat

all: $(O)/l2stat

$(O)/l2stat: $(OBJECTS) $(O)/link-flags
	@test -n '$(LIBDW)' || echo >&2 'There is no libdw, so l2stat will show no source lines.'
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBS) $(LDLIBS)

vpath %.c $(STAGES:%=$(SRC)/%)

$(O)/%.o: %.c $(wildcard $(STAGES:%=$(SRC)/%/*.h)) $(O)/compile-flags
	$(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/lists.o: $(O)/built_in.h
$(O)/family.o: $(O)/hardware.h
$(O)/coretype.o: $(O)/core-types.h
$(O)/platform.o: $(O)/platforms.h
$(O)/entry.o: $(O)/standard-events.h
$(O)/html.o: $(O)/page-script.h $(O)/page-style.h

as-c-string = sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'

$(O)/%.h: $(SRC)/%.json | $(O)
	$(as-c-string) $< >$@

$(O)/page-script.h: $(filter %.js,$(PLOTS)) $(SRC)/page/report.js $(O)/page-flags
$(O)/page-style.h: $(filter %.css,$(PLOTS)) $(SRC)/page/report.css $(O)/page-flags
$(O)/page-script.h $(O)/page-style.h: | $(O)
ifeq ($(words $(PLOTS)),2)
	grep -hv '# sourceMappingURL=' $(filter-out %-flags,$^) | od -An -v -tu1 | \
		sed 's/[0-9][0-9]*/&,/g' >$@
else
	@test $(@F) != page-script.h || \
		echo >&2 'There is no dygraphs in $(DYGRAPHS), so "l2stat report --html" is left out.'
	: >$@
endif

# Each list as a C string.
$(O)/built_in.h: $(LISTS) | $(O)
	for list in $(LISTS); do \
		echo "{ \"built-in $${list##*/}\","; \
		$(as-c-string) $$list; \
		echo '},'; \
	done >$@

# So that another compiler or other flags build again. Exported, as flags may hold quotes.
$(O)/compile-flags: export USED = $(CC) $(CPPFLAGS) $(CFLAGS) $(LIBDW)
$(O)/link-flags: export USED = $(LDFLAGS) $(LIBS) $(LDLIBS)
$(O)/page-flags: export USED = $(PLOTS)
$(O)/compile-flags $(O)/link-flags $(O)/page-flags: FORCE | $(O)
	@printf '%s\n' "$$USED" | cmp -s - $@ || printf '%s\n' "$$USED" >$@

$(O):
	mkdir -p $@

install: $(O)/l2stat
	install -D -m 755 $< "$(BIN)"
	install -D -m 644 $(SRC)/l2stat.1 "$(MAN)"
	install -D -m 644 $(SRC)/l2stat.bash "$(COMPLETION)"

uninstall:
	rm -f "$(BIN)" "$(MAN)" "$(COMPLETION)"

clean:
	rm -f $(OBJECTS) $(O)/l2stat $(MADE:%=$(O)/%) $(O)/compile-flags $(O)/link-flags

.PHONY: all install uninstall clean FORCE
.DELETE_ON_ERROR:
