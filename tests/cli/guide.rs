//! The commands in `docs/guide.md` and `docs/ci.md` print what those pages show.

use std::fs;

use walkdir::WalkDir;

use crate::support::{Sandbox, testdata};

const GUIDE: &str = include_str!("../../docs/guide.md");
const CI: &str = include_str!("../../docs/ci.md");
/// Stands for any number of lines.
const LEFT_OUT: &str = "...";

struct Example {
    command: &'static str,
    shown: Vec<&'static str>,
}

/// Each `$ command` of the `console` blocks, with the lines under it.
fn examples(page: &'static str) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut is_in_console = false;
    for line in page.lines() {
        if line.starts_with("```") {
            is_in_console = line == "```console";
        } else if is_in_console {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push(Example {
                    command,
                    shown: Vec::new(),
                }),
                None => examples.last_mut().unwrap().shown.push(line),
            }
        }
    }
    examples
}

fn is_excerpt(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((&LEFT_OUT, rest)) => {
            (0..=printed.len()).any(|skipped| is_excerpt(rest, &printed[skipped..]))
        }
        Some((line, rest)) => printed.first() == Some(line) && is_excerpt(rest, &printed[1..]),
    }
}

/// The commands write files, so they run in a copy of a folder of `testdata`.
fn copy_of(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let root = testdata(folder);
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap();
            sandbox.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
    sandbox
}

#[test]
fn each_command_prints_what_the_guide_shows() {
    assert_examples_hold(GUIDE, "field/default-fetch-far");
}

#[test]
fn each_command_prints_what_the_page_on_ci_shows() {
    assert_examples_hold(CI, "guide");
}

fn assert_examples_hold(page: &'static str, folder: &str) {
    let sandbox = copy_of(folder);
    let examples = examples(page);
    assert!(!examples.is_empty());

    let mut exit_code = 0;
    for Example { command, shown } in examples {
        let words: Vec<&str> = command.split_whitespace().collect();
        let output = match words.as_slice() {
            ["staintrace", arguments @ ..] => {
                let outcome = sandbox.run(arguments);
                exit_code = outcome.code;
                outcome.stdout + &outcome.stderr
            }
            ["echo", "$?"] => exit_code.to_string(),
            _ => panic!("this test cannot run `{command}`"),
        };
        let printed: Vec<&str> = output.lines().map(str::trim_end).collect();
        assert!(
            is_excerpt(&shown, &printed),
            "the page shows something else for `{command}`, which prints:\n{output}"
        );
    }
}
