//! One file that works offline: the shared style, the libraries, a body, its scripts and their data.
//!
//! Users' text enters a page only as JSON, and scripts put it into the document only as text.

use serde::Serialize;

const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const LICENCES: &str = include_str!("vendor/LICENSES.txt");
const STYLE: &str = include_str!("style.css");
/// A source pane, for a body to ask for with `<!-- listing -->`.
const LISTING: &str = include_str!("listing.html");
/// Defines `data`, `element` and `byId`.
const BASICS: &str = include_str!("basics.js");

/// Defines `Graph`, which lays out and draws a directed graph with pan and zoom.
pub(in crate::report) const GRAPH_SCRIPTS: [&str; 3] =
    [include_str!("vendor/dagre.min.js"), include_str!("vendor/panzoom.min.js"), include_str!("graph.js")];

/// Defines `Source`, the pane that shows `data.files`, and `linked`, which makes links of the places in a sentence.
pub(in crate::report) const SOURCE_SCRIPTS: [&str; 3] =
    ["window.Prism = { manual: true };", include_str!("vendor/prism-c.min.js"), include_str!("source.js")];

pub(in crate::report) struct Page<'a> {
    /// Markup of our own.
    pub body: &'a str,
    pub styles: &'a [&'a str],
    pub scripts: &'a [&'a str],
}

impl Page<'_> {
    pub fn render(&self, data: &impl Serialize) -> String {
        // Without `<`, no string can end the element or open a comment.
        let data = serde_json::to_string(data).expect("every key is a string").replace('<', "\\u003c");
        let markup = self.body.replace("<!-- listing -->\n", LISTING);
        let styles = self.styles.iter().chain([&STYLE]).flat_map(|style| ["<style>\n", style, "</style>\n"]);
        let scripts =
            [&BASICS].into_iter().chain(self.scripts).flat_map(|script| ["<script>\n", script, "\n</script>\n"]);
        let head = [
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>mc</title>\n",
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
            "<link rel=\"icon\" href=\"data:,\">\n<meta http-equiv=\"Content-Security-Policy\" content=\"",
            POLICY,
            "\">\n",
        ];
        let body = [&*markup, "<script type=\"application/json\" id=\"data\">", &data, "</script>\n"];
        head.into_iter()
            .chain(styles)
            .chain(body)
            .chain(scripts)
            .chain(["<!--\n", LICENCES, "-->\n</html>\n"])
            .collect()
    }
}
