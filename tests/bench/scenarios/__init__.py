# SPDX-License-Identifier: Apache-2.0
"""Each module here has a function run(bench), and is found by its name."""
