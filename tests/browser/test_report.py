"""The report of `mc verify`."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
ENDLESS = """void reach_error(void); unsigned long long __VERIFIER_nondet_ulonglong(void);
int main(void) {
  unsigned long long x = __VERIFIER_nondet_ulonglong() % 1000000000000 + 1;
  for (int steps = 0; x != 1; steps++) {
    if (steps > 100000) reach_error();
    x = x % 2 ? 3 * x + 1 : x / 2;
  }
}"""


def test_a_proof_shows_its_invariant_and_each_measure(report):
    page = report(ROOT / "witnesses/lockstep.c", "--algo", "impact")
    expect(page.locator("#verdict")).to_have_text("TRUE")
    expect(page.locator("#source .row", has_text="while (sent < limit)").locator(".remark")).to_contain_text("received")
    expect(page.locator(".measure")).to_have_count(6)
    page.select_option("#source-measure", "predicate_abstraction_variables")
    expect(page.locator("#source .variable.heat-0")).to_have_text([" limit "])
    page.select_option("#graph-measure", "predicate_considered_locations")
    expect(page.locator("#graph-legend")).to_contain_text("not covered")
    expect(page.locator("#graph .node.heat-0").first).to_be_attached()
    page.keyboard.press("m")
    expect(page.locator("#source-measure")).to_have_value("")


def test_source_and_automaton_are_linked_both_ways(report):
    page = report(ROOT / "witnesses/lockstep.c")
    page.locator("#source .row", has_text="sent++").click()
    expect(page.locator("#graph .edge.marked text")).to_have_text(["sent++"])
    page.locator("#graph .edge text", has_text="received++").click()
    expect(page.locator("#source .current")).to_contain_text("received++")
    canvas = page.locator("#graph svg > g")
    before = canvas.get_attribute("style")
    page.locator("#graph").press("+")
    expect(canvas).not_to_have_attribute("style", before)


def test_the_chart_gives_values_on_hover(report):
    page = report(ROOT / "witnesses/lockstep.c", "--algo", "predicate")
    page.select_option("#series", label="Visited variables")
    plot = page.locator("#chart .u-over")
    plot.hover(position={"x": plot.bounding_box()["width"] - 2, "y": 50})
    expect(page.locator("#chart .u-legend")).to_contain_text("3 of 3")


def test_the_stepper_follows_the_failing_run(report):
    page = report(ROOT / "witnesses/thermostat.c", "--property", "unreach-call")
    expect(page.locator("#finding")).to_contain_text("Thoroughness of the witness: 100%")
    expect(page.locator("#source .current")).to_contain_text("reach_error();")
    expect(page.locator("#values")).to_contain_text("heater = 1")
    page.keyboard.press("p")
    expect(page.locator("#steps .current")).to_contain_text("temperature > 30 is true")
    expect(page.locator("#steps")).not_to_contain_text("polls")
    page.keyboard.press("a")
    expect(page.locator("#steps")).to_contain_text("polls")
    page.locator("#steps").press("Home")
    expect(page.locator("#steps .current")).to_contain_text("heater = 0")


def test_a_timeout_says_how_far_it_got(report):
    page = report("endless.c", "--algo", "impact", "--timeout", "2", text=ENDLESS)
    expect(page.locator("#finding")).to_contain_text("No verdict: timeout")
    expect(page.locator("#finding")).to_contain_text("--unwind N gives an answer")


def test_source_and_names_stay_text(report):
    attack = "</script><img src=x onerror=alert(1)><!--"
    text = f'void reach_error(void);\nint main(void) {{\n  char *s = "{attack}";\n  if (s[0]) reach_error();\n}}\n'
    page = report("a</script><b>.c", text=text)
    expect(page.locator("#title")).to_have_text("a</script><b>.c")
    expect(page.locator("#source")).to_contain_text(attack)
    expect(page.locator("img, b")).to_have_count(0)


def test_a_large_function_is_drawn_in_part(report):
    lines = "".join(f"  if (x == {number}) x++;\n" for number in range(5000))
    page = report(
        "large.c", text=f"void reach_error(void);\nint main(void) {{\n  int x = 0;\n{lines}  reach_error();\n}}"
    )
    expect(page.locator("#source .current")).to_contain_text("reach_error();")
    assert page.locator("#source .row").count() < 200
    first = page.locator("#graph .node").all_text_contents()
    assert len(first) < 100
    page.locator("#graph .node.open").first.dispatch_event("click")
    assert page.locator("#graph .node").all_text_contents() != first


LIST = """#include <assert.h>
#include <stdlib.h>
#include <mc.h>
struct cell { int key; struct cell *next; };
int main(void) {
  struct cell last = {2, 0}, head = {1, &last}, *p = &head;
  char word[8] = "abc", *block = malloc(4);
  free(block);
  p->key = 11;
  p = p->next;
  int x = __VERIFIER_nondet_int();
  assert(x != 1);
  assert(x != 2);
}"""


def test_values_open_and_follow_pointers(report):
    page = report("list.c", "--malloc-never-fails", text=LIST)
    values = page.locator("#values")
    expect(values).to_contain_text("head = {key = 11, next = &last}")
    expect(values).to_contain_text('word = "abc"')
    expect(values.locator(".dead")).to_have_text("block = &malloc@line 7 (freed)")
    pointer = values.locator("details", has=page.locator("summary", has_text="p = &"))
    pointer.locator("summary").click()
    expect(pointer).to_contain_text("key = 2")
    page.keyboard.press("a")
    page.locator("#steps .row", has_text="p->key = 11").click()
    expect(pointer).to_contain_text("key = 11")


def test_each_failure_opens_its_own_run(report):
    page = report("list.c", "--malloc-never-fails", "--keep-going", text=LIST)
    for line, value in ((13, 2), (12, 1)):
        page.get_by_role("button", name=f"assertion at line {line}").click()
        expect(page.locator("#finding")).to_contain_text(f"x = {value}")
        expect(page.locator("#values")).to_contain_text(f"x = {value}")
        expect(page.locator("#source .current")).to_contain_text(f"x != {value}")


def test_left_out_steps_are_a_row(report):
    text = "#include <assert.h>\nint main(void) { int n = 0; while (n < 90000) n++; assert(n < 5); }"
    page = report("long.c", text=text)
    expect(page.locator("#steps .gap").first).to_contain_text("operations are left out")
    expect(page.locator("#values")).to_contain_text("n = 90000")


def test_a_timeout_opens_at_its_loop(report):
    page = report("endless.c", "--algo", "impact", "--timeout", "1", text=ENDLESS)
    expect(page.locator("#source .current")).to_contain_text("for (int steps")
    page.locator("#source").press("Home")
    page.locator("#finding a", has_text="endless.c:4").first.click()
    expect(page.locator("#source .current")).to_contain_text("for (int steps")


def test_a_line_is_found_by_its_number_or_its_text(report):
    page = report("list.c", text=LIST)
    for wanted, line in (("4", "struct cell {"), ("p->", "p->key = 11"), ("p->", "p = p->next")):
        page.locator("#source").press("/")
        page.keyboard.type(wanted)
        page.keyboard.press("Enter")
        expect(page.locator("#source .current")).to_contain_text(line)


def test_the_graph_works_by_keyboard_and_keeps_its_zoom(report):
    page = report("list.c", text=LIST)
    expect(page.locator("#graph")).not_to_contain_text("test is")
    page.locator("#graph").press("+")

    def scale():
        page.wait_for_timeout(100)
        return page.locator("#graph svg > g").evaluate("canvas => new DOMMatrix(canvas.style.transform).a")

    zoomed = scale()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#source .current")).to_contain_text("struct cell last")
    page.keyboard.press("p")
    assert scale() == zoomed


@pytest.mark.parametrize("width", [960, 390])
def test_nothing_is_clipped(report, width):
    page = report("list.c", "--keep-going", text=LIST)
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_timeout(200)
    is_clipped = "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.outerHTML)"
    assert page.locator("html, .bar, .card, .legend, .measure").evaluate_all(is_clipped) == []


def test_a_proof_by_shapes_draws_the_heap_at_each_loop(report):
    page = report(ROOT / "tests/cases/memory/shapes.c", "--entry", "ones", "--algo", "shape")
    expect(page.locator("#shape-loop option")).to_have_count(2)
    expect(page.locator("#shape .node.strong")).to_contain_text("mark: 1")
    expect(page.locator("#shape .edge text", has_text="list")).to_have_count(1)
    page.select_option("#shape-loop", index=1)
    expect(page.locator("#source .current")).to_contain_text("list = next")
