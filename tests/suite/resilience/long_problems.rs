//! Words that many long problems share, which are indexed apart from their thoughts.

use serde_json::json;

use super::{RECORD, page_through};
use crate::support::Sandbox;

#[test]
fn words_of_long_and_short_problems_and_of_thoughts_combine_with_filters() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    // Each bit of a number says whether one thing holds of the idea of that number.
    let word = |number: usize, bit: usize, word| if number & bit == 0 { "" } else { word };
    for number in 0..32 {
        let padding = word(number, 1, "A long brief. ").repeat(300);
        let problem = format!(
            "Case {number} {} {padding}",
            word(number, 2, "harbour 港町")
        );
        let text = format!(
            "Try {} {}",
            word(number, 4, "harbour"),
            word(number, 8, "lantern")
        );
        let status = if number & 16 == 0 { "open" } else { "keep" };
        let ideas = json!([{ "text": text, "mechanism": "any", "status": status }]);
        server.call(RECORD, json!({ "problem": problem, "ideas": ideas }));
    }
    // A match has some bit of each of these masks.
    for (filter, masks) in [
        (json!({ "query": "harbour" }), &[2 | 4][..]),
        (json!({ "query": "港町 brief" }), &[2, 1]),
        (json!({ "query": "lantern harbours" }), &[8, 2 | 4]),
        (
            json!({ "query": "harbour", "status": "keep" }),
            &[2 | 4, 16],
        ),
        (
            json!({ "query": "brief lantern 港", "status": "keep", "branchId": "main" }),
            &[1, 8, 2, 16],
        ),
    ] {
        let numbers = (0..32).filter(|number| masks.iter().all(|mask| number & mask != 0));
        let expected: Vec<_> = numbers
            .map(|number| format!("thought_{}", number + 1))
            .collect();
        assert_eq!(page_through(&mut server, filter), expected, "{masks:?}");
    }
    let in_one = json!({ "query": "harbour", "problemId": "problem_4" });
    assert_eq!(page_through(&mut server, in_one), ["thought_4"]);
}
