"""Which messages and collectives order two accesses, whatever the timing."""

import harness

ORDERS = {
    "send": False,
    "ssend": True,
    "ibarrier": False,
    "ibarrier_waited": True,
    "alltoallv_from_0": True,
    "alltoallv_from_2": False,
}


class Ordering(harness.Case):
    def test_only_what_the_standard_orders_counts(self):
        for kind, orders in ORDERS.items():
            with self.subTest(kind):
                result = self.simulate("ordering", kind, ranks=3, options=["--check"], ok=orders)
                found = [error["kind"] for error in result.summary["check"]["errors"]]
                self.assertEqual(found, [] if orders else ["race"])


harness.main()
