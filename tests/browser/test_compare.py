"""The page of `mc compare`."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

EXAMPLE = (Path(__file__).resolve().parents[2] / "benchmarks/programs/two_counters.c").read_text()
TEXTBOOK = ["--signed-overflow", "assume-absent", "--encoding", "paths", "--interpolants", "plain"]


def compare(report, text, *options):
    return report("example.c", *TEXTBOOK, *options, text=text, command="compare", name="compare.html")


def test_both_methods_play_to_the_same_language(report):
    page = compare(report, EXAMPLE)
    expect(page.locator("#rows tbody tr")).to_have_count(7)
    expect(page.locator("#source")).to_contain_text("int x = 0, y = 0;")
    left, right = page.locator(".player").all()
    expect(left.locator(".position")).to_contain_text("0 /")
    page.keyboard.press("n")
    expect(left.locator(".position")).to_contain_text("1 /")
    page.click("#last")
    expect(left.locator(".node")).to_have_count(14)
    for player in (left, right):
        expect(player.locator(".language")).to_contain_text("init (x++|y++)* (x==-1|y==-1)")
    right.locator(".view").select_option("unwinding")
    expect(right.locator(".legend")).to_contain_text("the step that excludes it")


def test_a_self_loop_starts_and_ends_at_its_state(report):
    page = compare(report, EXAMPLE)
    page.click("#last")
    player = page.locator(".player").last
    state = (
        player.locator(".node", has_text="q1")
        .locator("rect")
        .evaluate("rect => rect.getBBox().x + rect.getBBox().width")
    )
    loop = player.locator(".edge", has_text="y++").locator("path")
    ends = loop.evaluate("path => [0, path.getTotalLength()].map((at) => path.getPointAtLength(at).x)")
    assert ends == pytest.approx([state, state], abs=1)


def test_a_wrong_covering_is_shown(report):
    page = compare(report, EXAMPLE.replace("y++", "y--"))
    expect(page.locator("#wrong")).to_contain_text("y >= 0")


def test_a_long_run_is_cut_off_with_a_notice(report):
    text = "void reach_error(void); int main(void) { unsigned i = 0; " + "i++; " * 210 + "if (i) reach_error(); }"
    page = report("long.c", "--encoding", "edges", text=text, command="compare", name="compare.html")
    expect(page.locator(".player .notice").first).to_be_visible()
