"""The report of `mc structure`."""

from pathlib import Path

from playwright.sync_api import expect

QUEUE = Path(__file__).resolve().parents[2] / "benchmarks/structures/queue.c"
OPTIONS = ["--type=queue", "--link=tail", "--invariant=queue_ok", "--operation=enqueue"]


def test_a_failure_is_drawn_before_and_after(report):
    page = report(QUEUE, *OPTIONS, "-DBUG=2", command="structure")
    expect(page.locator("#verdict")).to_contain_text("FALSE")
    expect(page.locator("#before .node")).to_have_count(1)
    expect(page.locator("#after .node")).to_have_count(2)
