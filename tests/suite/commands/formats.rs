//! The exports for reading. `tests/page` puts them through a browser, Mermaid and Markdown.

use super::*;

#[test]
fn markdown_is_the_report_of_each_problem() {
    let sandbox = clinic();
    sandbox.stdout(&["think", "Queues"]);
    let mut server = sandbox.server();
    let [newer, older] = ["problem_2", "problem_1"].map(|id| {
        let read = server.request(
            "resources/read",
            json!({ "uri": format!("problem://{id}") }),
        );
        text(&read["result"]["contents"][0]["text"])
    });
    assert_eq!(sandbox.stdout(&["export", "problem_1", "-f", "md"]), older);
    assert_eq!(
        sandbox.stdout(&["export", "--format", "markdown"]),
        format!("{newer}\n{older}")
    );
}

#[test]
fn a_chart_has_an_edge_for_every_thought_and_names_its_branches() {
    let ran = clinic().ran(&["export", "--format", "mermaid"]);
    assert_eq!(
        (ran.out.matches(" -->").count(), ran.err.as_str()),
        (16, "")
    );
    assert_has(&ran.out, "  thought_11 -->|branch_1| thought_13\n");
}

#[test]
fn a_chart_that_is_too_large_keeps_the_ideas_and_counts_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.import(chain(900));
    let idea = json!({ "text": "t", "mechanism": "m", "fromThoughtId": "thought_900" });
    record(&mut sandbox.server(), "problem_1", idea);
    let ran = sandbox.ran(&["export", "--format", "mermaid"]);
    assert_has(&ran.out, "-.-> thought_900\n");
    assert_has(&ran.out, "  thought_900 --> thought_901\n");
    let omission = format!(
        "leaves out {} thoughts.",
        901 - ran.out.matches("-> thought_").count()
    );
    assert_has(&ran.out, &omission);
    assert_has(&ran.err, &omission);
}

#[test]
fn the_page_puts_kept_ideas_first_and_holds_only_the_chosen_problem() {
    let sandbox = clinic();
    sandbox.stdout(&["think", "A private worry"]);
    let page = sandbox.stdout(&["export", "problem_1", "--format", "html"]);
    let (kept, map) = page.split_once("<section id=\"map\">").unwrap();
    assert_eq!(kept.matches("<article>").count(), 3);
    assert_has(kept, "Give tickets to 30 thyroid patients");
    assert_eq!(map.matches("<div class=\"card ").count(), 16);
    assert!(!page.contains("private worry"));
}
