//! A short list for a message, however many values there are.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::fmt::Display;

const LISTED: usize = 20;

/// The first few distinct values, in order.
#[derive(Debug)]
pub struct Listing<T>(BTreeSet<T>);

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<T: Ord + Display> Listing<T> {
    pub fn add(&mut self, value: T) {
        // One more than is listed shows that there are more.
        if self.0.insert(value) && self.0.len() > LISTED + 1 {
            self.0.pop_last();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for value in other.0 {
            self.add(value);
        }
    }

    pub fn contains(&self, name: &str) -> bool
    where
        T: Borrow<str>,
    {
        self.0.contains(name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An indented line to append to a message, or nothing if there are no values.
    pub fn line(&self, title: &str) -> String {
        if self.is_empty() {
            return String::new();
        }
        format!("\n  {title}: {}", self.joined())
    }

    pub fn joined(&self) -> String {
        let listed = self.0.iter().take(LISTED);
        let mut names: Vec<String> = listed.map(|value| format!("{value:.500}")).collect();
        if self.0.len() > LISTED {
            names.push("and more".to_owned());
        }
        names.join(", ").replace(char::is_control, " ")
    }
}
