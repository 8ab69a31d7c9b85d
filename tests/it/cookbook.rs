//! The analysts' cookbook and stable tables, as documented.

use crate::harness::{Home, said};

const COOKBOOK: &str = include_str!("../../docs/sql.md");

fn raced() -> Home {
    let home = Home::new();
    home.simulate("--cars 8 --hz 2");
    home.put("chat/more.jsonl", said(1, "ann", "so many penalties"));
    home.index();
    home
}

#[test]
fn every_recipe_gives_rows() {
    let home = raced();
    let recipes: Vec<_> =
        COOKBOOK.split("```sql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(recipes.len() >= 8);
    for recipe in recipes {
        assert!(!home.sql(recipe).is_empty(), "{recipe}");
    }
}

#[test]
fn every_stable_table_has_its_columns() {
    let home = Home::new();
    home.index();
    let names = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect::<Vec<_>>();
    let rows: Vec<_> = COOKBOOK.lines().filter(|line| line.starts_with("| `")).collect();
    assert!(rows.len() >= 8);
    for row in rows {
        let (tables, columns) = row[1..].split_once('|').unwrap();
        for table in names(tables) {
            home.sql(&format!("SELECT {} FROM {table}", names(columns).join(", ")));
        }
    }
}
