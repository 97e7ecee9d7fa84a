// Counts and sorts made-up words: hashing, formatting, allocation and a recursive sort.
use std::collections::HashMap;

fn main() {
    let mut counts: HashMap<String, u32> = HashMap::new();
    for number in 0..4_000_000u64 {
        let word = format!("word-{:x}", number * 2_654_435_761 % 1_000_003);
        *counts.entry(word).or_default() += 1;
    }
    let mut words: Vec<_> = counts.into_iter().collect();
    words.sort();
    println!("{}", words.len());
}
