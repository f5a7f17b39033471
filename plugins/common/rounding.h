/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Rounds the exact value of a double to some decimals, ties to even, as Python's round() does. */
double round_as_python (double value, int decimals);
