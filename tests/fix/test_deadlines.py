import pytest

TEST = "def test_slow():\n    assert after(4).wait(5)\n"
RAISED = "assert after(4).wait(8)"


@pytest.mark.parametrize(
    ("marker", "new"),
    [
        ("@pytest.mark.timeout(7)", ["@pytest.mark.timeout(10)"]),
        ("@pytest.mark.timeout(timeout=5.5, method='thread')", ["@pytest.mark.timeout(timeout=8.5, method='thread')"]),
        ("@pytest.mark.timeout(3)", ["@pytest.mark.timeout(9)"]),
        ("@pytest.mark.timeout(60)", []),
        ("SLOW = 7\n@pytest.mark.timeout(SLOW)", ["SLOW = 10"]),
        (
            "SLOW = 7\n@pytest.mark.timeout(SLOW)\ndef test_other(): pass\n@pytest.mark.timeout(SLOW)",
            ["@pytest.mark.timeout(SLOW + 3)"],
        ),
        ("pytestmark = pytest.mark.timeout(7)", ["@pytest.mark.timeout(10)"]),
    ],
)
def test_a_deadline_keeps_the_room_it_had(shop, marker, new):
    shop.write_test(f"{marker}\n{TEST}")
    assert shop.fix()[0] == {"test_shop.py": [*new, RAISED]}


def test_the_suites_budget_stays_and_the_test_gets_a_marker(shop):
    shop.write("pytest.ini", "[pytest]\ntimeout = 7\n")
    old = "from shop import after  # ours\n\n\nclass TestShop:\n\tdef test_slow(self):\n\t\tassert after(4).wait(5)\n"
    file = shop.write("test_shop.py", old)
    shop.fix()
    assert file.read_text() == (
        "from shop import after  # ours\nimport pytest\n\n\nclass TestShop:\n"
        "\t@pytest.mark.timeout(10)\n\tdef test_slow(self):\n\t\tassert after(4).wait(8)\n"
    )


def test_two_raises_in_one_test(shop):
    shop.write_test(f"@pytest.mark.timeout(11)\n{TEST}    assert after(5).wait(6)\n")
    assert shop.fix()[0] == {"test_shop.py": ["@pytest.mark.timeout(15)", RAISED, "assert after(5).wait(10)"]}


def test_an_outer_scope_and_then_the_marker(shop):
    shop.write_test("""
        @pytest.mark.timeout(7)
        @pytest.mark.asyncio
        async def test_slow():
            async with asyncio.timeout(6):
                await asyncio.wait_for(asyncio.sleep(4), 5)
    """)
    assert shop.fix()[0]["test_shop.py"] == [
        "@pytest.mark.timeout(10)",
        "async with asyncio.timeout(9):",
        "await asyncio.wait_for(asyncio.sleep(4), 8)",
    ]


def test_a_deadline_that_is_too_low_on_its_own(shop):
    shop.write_test("@pytest.mark.timeout(3)\ndef test_slow():\n    assert after(1).wait(5)\n")
    assert shop.fix()[0] == {"test_shop.py": ["@pytest.mark.timeout(6)"]}


def test_an_inherited_one_is_a_choice_for_a_person(shop):
    shop.write_test("pytestmark = pytest.mark.timeout(3)\ndef test_slow():\n    assert after(1).wait(5)\n")
    changes, said = shop.fix()
    assert changes == {}
    assert "left alone: its deadline is shared with other tests" in said
