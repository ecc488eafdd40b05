#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each fault of tools/testing/faults must make its test fail.
# bats file_tags=release,alone

load common

@test "planted stock" { "$TOP/tools/testing/plant-faults" stock | remark; }
@test "planted debug" { "$TOP/tools/testing/plant-faults" debug | remark; }
