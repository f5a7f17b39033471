#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0
"""Write a synthetic capture for every rank of a job, with the options of make_capture.py."""

import sys

from capturegen import write_capture
from capturegen.options import Options
from make_capture import build_parser


def main() -> int:
    parser = build_parser()
    parser.description = __doc__
    parser.add_argument("--only-on", type=int, metavar="RANK", help="plant the fault on this rank alone")
    values = vars(parser.parse_args())
    parent, only_on = values.pop("parent"), values.pop("only_on")
    try:
        for rank in range(values["world"]):
            plant = values["plant"] if only_on in (None, rank) else None
            write_capture(parent, Options(**{**values, "rank": rank, "plant": plant}))
    except (ValueError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
