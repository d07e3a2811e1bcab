"""A constant is edited only when all of its users need the raise."""

import pytest

SLOW = "def test_slow():\n    assert after(0.8).wait(LIMIT), f'not within {LIMIT} s'\n"
AT_THE_WAIT = ["assert after(0.8).wait(LIMIT + 0.7), f'not within {LIMIT} s'"]


def test_all_users_need_it(shop):
    shop.write_test(f"LIMIT = 0.9\n{SLOW}def test_slower():\n    assert after(1).wait(LIMIT)\n")
    assert shop.fix()[0] == {"test_shop.py": ["LIMIT = 2.0"]}


@pytest.mark.parametrize(
    "other_use",
    [
        "assert after(0.1).wait(LIMIT)",
        "assert not after(5).wait(LIMIT)",
        "time.sleep(LIMIT)",
        "after(0.1, timeout=LIMIT)",
        "import broker; broker.connect().wait(LIMIT)",
        "globals()['LIMIT']",
    ],
)
def test_another_user_does_not(shop, other_use):
    shop.write_test(f"LIMIT = 0.9\n{SLOW}def test_other():\n    {other_use}\n")
    assert shop.fix()[0] == {"test_shop.py": AT_THE_WAIT}


def test_users_that_need_very_different_raises(shop):
    shop.write_test(f"LIMIT = 0.9\n{SLOW}def test_slower():\n    assert after(20).wait(LIMIT)\n")
    assert shop.fix()[0] == {"test_shop.py": [*AT_THE_WAIT, "assert after(20).wait(LIMIT + 40)"]}


def test_it_is_also_handed_to_the_product_in_the_same_statement(shop):
    shop.write_test("LIMIT = 0.9\ndef test_slow():\n    assert after(0.8, timeout=LIMIT).wait(LIMIT)\n")
    assert shop.fix()[0] == {"test_shop.py": ["assert after(0.8, timeout=LIMIT).wait(LIMIT + 0.7)"]}


def test_a_constant_in_a_helper_module(shop):
    shop.write("testkit.py", "LIMIT = 0.9\n")
    shop.write_test(f"from testkit import LIMIT\n{SLOW}")
    shop.write_test("LIMIT = 5\ndef test_own():\n    assert after(0.1).wait(LIMIT)\n", "test_unrelated.py")
    assert shop.fix()[0] == {"testkit.py": ["LIMIT = 1.6"]}


@pytest.mark.parametrize(
    ("imports", "use"),
    [
        ("from testkit import LIMIT as CAP", "CAP"),
        ("import testkit", "testkit.LIMIT"),
        ("from testkit import *", "LIMIT"),
    ],
)
def test_a_user_in_a_file_that_was_not_asked_about(shop, imports, use):
    shop.write("testkit.py", "LIMIT = 0.9\n")
    shop.write_test(f"from testkit import LIMIT\n{SLOW}")
    shop.write_test(f"{imports}\ndef test_quick():\n    assert after(0.1).wait({use})\n", "test_other.py")
    assert shop.fix("test_shop.py")[0] == {"test_shop.py": AT_THE_WAIT}


def test_a_class_attribute(shop):
    shop.write_test(
        "class TestShop:\n    limit = 0.9\n    def test_slow(self):\n        assert after(0.8).wait(self.limit)\n"
    )
    assert shop.fix()[0] == {"test_shop.py": ["limit = 1.6"]}


def test_a_fixture_that_gives_the_number(shop):
    shop.write("conftest.py", "import pytest\n@pytest.fixture\ndef limit():\n    return 0.9\n")
    shop.write_test("def test_slow(limit):\n    assert after(0.8).wait(limit)\n")
    assert shop.fix()[0] == {"conftest.py": ["return 1.6"]}


def test_a_number_inside_a_helper(shop):
    helper = "def settle(done):\n    assert done.wait(0.9)\ndef test_slow():\n    settle(after(0.8))\n"
    shop.write_test(helper)
    assert shop.fix()[0] == {"test_shop.py": ["assert done.wait(1.6)"]}

    shop.write_test(helper + "def test_quick():\n    settle(after(0.1))\n")
    changes, said = shop.fix()
    assert changes == {}
    assert "its number is also used at test_shop.py:14, which needs no raise" in said


def test_a_sum_goes_on_the_amount_and_not_on_its_unit(shop):
    shop.write("units.py", "MILLISECOND = 0.001\nBRIEF = 900\n")
    shop.write_test("""
        from units import BRIEF, MILLISECOND
        def wait(unit, amount, done):
            return done.wait(unit * amount)
        def test_slow():
            assert wait(MILLISECOND, BRIEF, after(0.8))
    """)
    assert shop.fix()[0] == {"test_shop.py": ["assert wait(MILLISECOND, BRIEF + 700, after(0.8))"]}


def test_a_loop_gets_its_sum_where_the_deadline_is_set(shop):
    shop.write_test("""
        def test_slow():
            done = after(GRACE)
            end = time.monotonic() + GRACE
            while not done.is_set():
                assert time.monotonic() < end
                time.sleep(0.01)
    """)
    assert shop.fix()[0] == {"test_shop.py": ["end = time.monotonic() + GRACE + 0.8"]}


def test_a_fixture_in_a_conftest_and_the_marker_of_a_test_that_uses_it(shop):
    shop.write_test("@pytest.fixture\ndef ready():\n    assert after(4).wait(5)\n", "conftest.py")
    shop.write_test("@pytest.mark.timeout(7)\ndef test_ready(ready):\n    pass\n")
    assert shop.fix()[0] == {"conftest.py": ["assert after(4).wait(8)"], "test_shop.py": ["@pytest.mark.timeout(10)"]}
