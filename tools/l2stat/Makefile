# SPDX-License-Identifier: GPL-2.0-only
# make [O=FOLDER] [STATIC=1] [install|uninstall] [DESTDIR=...] [PREFIX=...] [DYGRAPHS=FOLDER]

SRC	:= $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
O	?= $(SRC)/build
PREFIX	?= /usr/local
CFLAGS	?= -O2 -g
# The plotting library that goes into HTML reports.
DYGRAPHS ?= /usr/share/javascript/dygraphs
ifeq ($(origin CC),default)
CC	:= $(CROSS_COMPILE)gcc
endif

OWN_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter \
	     -Wno-missing-field-initializers -I$(SRC) -I$(O)
LIBS	:= -ljansson -lpcre2-8 -lncursesw -ltinfo -lm $(if $(filter 1,$(STATIC)),-static)
# The stages, from the bottom up. Each includes headers only from itself and from those before it.
STAGES	:= base catalog machine plan source derive sink cmd
SOURCES	:= $(sort $(wildcard $(STAGES:%=$(SRC)/%/*.c)))
OBJECTS	:= $(patsubst %.c,$(O)/%.o,$(notdir $(SOURCES)))
LISTS	:= $(sort $(wildcard $(SRC)/events/*.json))
MADE	:= built_in.h hardware.h standard-events.h page-script.h page-style.h

BIN	:= $(DESTDIR)$(PREFIX)/bin/l2stat
MAN	:= $(DESTDIR)$(PREFIX)/share/man/man1/l2stat.1
COMPLETION := $(DESTDIR)$(PREFIX)/share/bash-completion/completions/l2stat

all: $(O)/l2stat

$(O)/l2stat: $(OBJECTS) $(O)/link-flags
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBS) $(LDLIBS)

vpath %.c $(STAGES:%=$(SRC)/%)

$(O)/%.o: %.c $(wildcard $(STAGES:%=$(SRC)/%/*.h)) $(O)/compile-flags
	$(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/lists.o: $(O)/built_in.h
$(O)/family.o: $(O)/hardware.h
$(O)/entry.o: $(O)/standard-events.h
$(O)/html.o: $(O)/page-script.h $(O)/page-style.h

as-c-string = sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'

$(O)/%.h: $(SRC)/%.json | $(O)
	$(as-c-string) $< >$@

$(O)/page-script.h: $(DYGRAPHS)/dygraph.min.js $(SRC)/page/report.js
$(O)/page-style.h: $(DYGRAPHS)/dygraph.min.css $(SRC)/page/report.css
$(O)/page-script.h $(O)/page-style.h: | $(O)
	grep -hv '# sourceMappingURL=' $^ | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

$(DYGRAPHS)/%:
	@echo >&2 'No $@: install libjs-dygraphs, or set DYGRAPHS to the folder that has it.'
	@false

# Each list as a C string.
$(O)/built_in.h: $(LISTS) | $(O)
	for list in $(LISTS); do \
		echo "{ \"built-in $${list##*/}\","; \
		$(as-c-string) $$list; \
		echo '},'; \
	done >$@

# So that another compiler or other flags build again. Exported, as flags may hold quotes.
$(O)/compile-flags: export USED = $(CC) $(CPPFLAGS) $(CFLAGS)
$(O)/link-flags: export USED = $(LDFLAGS) $(LIBS) $(LDLIBS)
$(O)/compile-flags $(O)/link-flags: FORCE | $(O)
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
