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


TREE = """struct node { struct node *left, *right; };
struct tree { struct node *root; };
int ok(const struct tree *t) { return !t->root || !t->root->left == !t->root->right; }
void prune(struct tree *t) { if (t->root) t->root->left = 0; }
"""


def test_a_tree_stands_the_right_way_round_beside_its_source(report):
    page = report("tree.c", "--type=struct tree", "--invariant=ok", "--operation=prune", command="structure", text=TREE)
    left, right = (page.locator("#before .edge text", has_text=side).first.bounding_box() for side in ("left", "right"))
    assert left["x"] < right["x"]
    expect(page.locator("#after .changed")).to_have_text("left = NULL")
    expect(page.locator("#source")).to_contain_text("void prune")
