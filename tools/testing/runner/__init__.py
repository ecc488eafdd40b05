# SPDX-License-Identifier: GPL-2.0-only
"""The parts of tools/testing/run: catalog, then cases, then plan, then execute."""
