//! The product on much against the product on little.

use anyhow::Result;
use tempfile::TempDir;

use super::calls::{self, Call};
use crate::server::{Server, product};
use crate::stores::{Facts, SITTING, Stock};
use crate::table::{Row, Target, Times, grouped, race};

/// A server on its own copy of a store.
struct Side {
    server: Server,
    facts: Facts,
    _copy: TempDir,
}

impl Side {
    fn on(stock: Stock) -> Result<Self> {
        let copy = stock.copy()?;
        Ok(Self {
            server: Server::open(&mut product(copy.path()))?,
            facts: stock.facts,
            _copy: copy,
        })
    }
}

fn sides(large: usize, small: usize) -> Result<[Side; 2]> {
    Ok([Side::on(Stock::of(large)?)?, Side::on(Stock::of(small)?)?])
}

fn time(sides: &mut [Side; 2], rounds: usize, call: Call) -> Result<[Times; 2]> {
    race(rounds, |side, round| {
        call(&mut sides[side].server, &sides[side].facts, round)
    })
}

/// What must cost the same in a store of any size.
pub fn flat() -> Result<Vec<Row>> {
    let mut sides = sides(1_000_000, 1_000)?;
    let row = |name: &str, times| {
        Row::timed(
            &format!("{name} at 1,000,000"),
            "at 1,000",
            &times,
            Target::Within(1.5),
        )
    };
    // Writes come first. They leave both word indexes in several segments, as daily use does.
    let writes = race(300, |side, round| {
        let Side { server, facts, .. } = &mut sides[side];
        let time = calls::write(server, facts, round)?;
        facts.thoughts += 1;
        facts.on_main += 1;
        Ok(time)
    })?;
    let mut rows = vec![row("Write", writes)];
    let reads: [(&str, Call); 4] = [
        ("Read", calls::read),
        ("First page of a branch", calls::branch_page),
        ("First page of `main`", calls::main_page),
        ("Rare word", calls::rare),
    ];
    for (name, call) in reads {
        rows.push(row(name, time(&mut sides, 2_000, call)?));
    }
    Ok(rows)
}

/// What may cost more as its matches grow, but no faster than they do.
pub fn linear() -> Result<Vec<Row>> {
    type Count = fn(&Facts) -> usize;
    let mut sides = sides(1_000_000, 100_000)?;
    let measures: [(&str, &str, Count, Call); 4] = [
        (
            "Common English word",
            "matches",
            |it| it.with_common_word,
            calls::common,
        ),
        (
            "Common Japanese word",
            "matches",
            |it| it.with_common_japanese,
            calls::common_japanese,
        ),
        ("Flag filter", "matches", |it| it.rebellions, calls::flag),
        (
            "A draw with `related`",
            "problems",
            |it| it.problems.len(),
            calls::related,
        ),
    ];
    let rows = measures.into_iter().map(|(name, unit, count, call)| {
        let [many, few] = sides.each_ref().map(|side| count(&side.facts));
        let measure = format!("{name} at 1,000,000 ({} {unit})", grouped(many));
        let times = time(&mut sides, 200, call)?;
        Ok(Row::timed(
            &measure,
            "at 100,000",
            &times,
            Target::Within(many as f64 / few as f64),
        ))
    });
    rows.collect()
}

/// Both sides are in one store. Each small problem is drawn for a few times only, to stay small.
pub fn draw() -> Result<Vec<Row>> {
    const SMALL: usize = 50;
    let mut store = Side::on(Stock::with(1 + SMALL, 5_000 / SITTING - 1)?)?;
    let times = race(300, |side, round| {
        let problem = if side == 0 { 1 } else { 2 + round % SMALL };
        calls::draw(&mut store.server, problem)
    })?;
    Ok(vec![Row::timed(
        "A draw on a problem with 5,000 thoughts",
        "with 50",
        &times,
        Target::Within(2.0),
    )])
}
