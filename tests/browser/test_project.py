"""The report of `mc check`."""

from playwright.sync_api import expect

LIBRARY = """int first(const char *name) { return name[0]; }
void terminate(char *text, unsigned long size) { text[size] = 0; }
"""


def test_a_function_shows_its_precondition_and_leads_to_its_run(report):
    page = report("library.c", "--function-timeout=60", text=LIBRARY, command="check")
    page.locator("summary", has_text="first").click()
    expect(page.locator("#functions")).to_contain_text("`name` is any string")
    page.get_by_role("button", name="1 TRUE").click()
    expect(page.locator("#functions details")).to_have_count(1)
    page.locator("summary", has_text="terminate").click()
    page.get_by_role("link", name="Step through").click()
    expect(page.locator("#source .current")).to_contain_text("text[size] = 0")
