//! The guide's Rust is `crates/netcode/examples/snowballs.rs`, which the tests compile and run.

/// Without its spaces and its heading.
fn bare(code: &str) -> String {
    code.lines().filter(|line| !line.starts_with("//!")).flat_map(str::split_whitespace).collect()
}

#[test]
fn the_guide_s_blocks_are_its_example_word_for_word() {
    let blocks = include_str!("../docs/guide.md").split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    assert_eq!(bare(&String::from_iter(blocks)), bare(include_str!("../crates/netcode/examples/snowballs.rs")));
}
