use std::collections::{BTreeMap, HashMap};

trait Score {
    fn score(&self) -> u64;
}

impl Score for str {
    #[inline]
    fn score(&self) -> u64 {
        self.bytes().map(u64::from).filter(|byte| byte % 3 != 0).sum()
    }
}

#[inline(never)]
fn rank<T: AsRef<str>>(words: &[T]) -> BTreeMap<u64, Vec<String>> {
    let mut counts: HashMap<&str, u64> = HashMap::new();
    for word in words {
        *counts.entry(word.as_ref()).or_default() += word.as_ref().score();
    }
    let mut ranks: BTreeMap<u64, Vec<String>> = BTreeMap::new();
    for (word, count) in counts {
        ranks.entry(count).or_default().push(word.to_uppercase());
    }
    ranks
}

fn main() {
    let mut words: Vec<String> = std::env::args().collect();
    words.sort_by_key(|word| word.score());
    println!("{:?}", std::thread::spawn(move || rank(&words)).join());
}
