# SPDX-License-Identifier: Apache-2.0
# mypy: disable-error-code="import, misc"
"""A plugin that tells the cost of an operator of one's own. Copy it into a plugin folder."""
from gi.repository import Gio, GObject, Profpipe


def cost_of_low_rank(call: Profpipe.Call) -> None:
    """my::low_rank(x[T, H], down[H, R], up[R, H]) is two products, and its result is as large as x."""
    flops = 4 * call.count_elements(0) * call.get_dimension(1, -1)
    call.set_cost(flops, 2 * call.count_bytes(0) + call.count_bytes(1) + call.count_bytes(2), False)


class MyFormulas(GObject.Object, Profpipe.Parser):
    def do_describe(self, description: Profpipe.Description) -> None:
        description.set_summary("Tells the FLOPs and bytes of my::low_rank")
        description.add(Profpipe.Trait.GIVES, Profpipe.PRODUCT_FORMULAS)
        description.add(Profpipe.Trait.GROUP, "standard")

    def do_parse(self, context: Profpipe.Context, cancellable: Gio.Cancellable) -> bool:
        context.add(Profpipe.PRODUCT_FORMULAS, Profpipe.Formula.new("my::low_rank", "product", cost_of_low_rank))
        return True


def register(registry: Profpipe.Registry) -> None:
    registry.add_stage("my-formulas", MyFormulas)
