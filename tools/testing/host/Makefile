# SPDX-License-Identifier: GPL-2.0-only
# Stamp files for the host's slow tests. They are in build/passed; remove that folder to run
# everything again. A stamp has the time at which its check began, so a file that was changed
# during the check is checked again.

TOP	:= $(abspath ../../..)
CACHE	:= $(or $(L2VM_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/l2cache-pmu)
PASSED	:= $(or $(L2VM_BUILD),$(TOP)/build)/passed

# A folder counts too, since its time changes when a file leaves it.
below = $(shell cd $(TOP) && find $(1) ! -name '*.o' ! -name '.*.cmd' -printf '$(TOP)/%p\n')
MODULE	:= Makefile Kbuild Kconfig drivers include
GUEST	:= tools/vm tools/Makefile
PACKAGE	:= $(MODULE) dkms.conf debian tools/packaging tools/l2stat Documentation README.md \
	   CHANGELOG.md
# An upgrade of a compiler or a checker, or a new download, outdates every stamp.
TOOLS	:= $(wildcard $(patsubst %,/usr/bin/%,gcc aarch64-linux-gnu-gcc sparse spatch \
		shellcheck mypy perl lintian dt-validate dtc) \
		$(patsubst %,$(CACHE)/%/.done,linux-6.12 linux-scripts ruff)) \
	   $(CURDIR)/Makefile $(CURDIR)/common.bash $(CURDIR)/checkers.bash

# What each suite with the tag "remembered" reads.
reads.bank		:= drivers include tools/testing/kernel tools/testing/unit
reads.bench		:= $(MODULE) $(GUEST) README.md tools/l2stat tools/testing/bench tools/testing/lib
reads.build		:= $(PACKAGE) $(GUEST)
reads.debian		:= $(PACKAGE) $(GUEST) tools/testing
reads.device-tree	:= Documentation/devicetree
reads.driver		:= $(MODULE) Documentation/devicetree tools/testing/faults
reads.kconfig		:= $(MODULE)
reads.style		:= drivers include tools .ci
reads.test-machine	:= $(MODULE) $(GUEST)
reads.xen		:= $(MODULE) $(GUEST) tools/testing/xen

# make SUITE=NAME LEVEL=NAME BATS=COMMAND: the stamp holds the suite's output.
suite: $(PASSED)/$(SUITE).$(LEVEL)
	@rm $<.started 2>/dev/null || echo '# these tests passed before, and their inputs are unchanged'
	@cat $<

$(PASSED)/$(SUITE).$(LEVEL): $(wildcard $(SUITE).bats *.bash) $(TOOLS) \
			     $(call below,tools/vm/lib $(reads.$(SUITE))) | $(PASSED)
	$(if $(reads.$(SUITE)),,$(error say here what the suite $(SUITE) reads))
	@rm -f $@; touch $@.started
	@env -u MAKEFLAGS -u MAKELEVEL $(BATS) >$@.new || { cat $@.new; false; }
	@touch -r $@.started $@.new; mv $@.new $@

# make changed STAMP=NAME FILES=...: prints those of the files that have to be checked. If they
# pass, the caller renames NAME.started to NAME. shellcheck also reads what a script includes.
changed: $(PASSED)/$(STAMP)
	@test -n "$(firstword $(FILES))"
	@test -e $<.started || cp -p $< $<.started

INCLUDED := $(if $(filter shellcheck,$(STAMP)),$(filter %.sh,$(FILES)))
$(PASSED)/$(or $(STAMP),none): $(FILES) $(TOOLS) $(CURDIR)/style.bats | $(PASSED)
	@touch $@.started
	@echo $(if $(filter-out $(FILES),$?)$(filter $(INCLUDED),$?),$(FILES),$?)

$(PASSED):
	@mkdir -p $@

.PHONY: suite changed
