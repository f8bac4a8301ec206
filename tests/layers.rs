//! No import runs upward. `docs/architecture.md` has the same layers.

use std::fs;

use walkdir::WalkDir;

/// The lowest first. Each may use only those before it.
const LAYERS: &str = "model stats language sql scan summary diagnosis formats ingest spans analysis kinds compare report render collect record cli";
const KINDS: [&str; 4] = ["seatunnel", "spark", "otlp", "openlineage"];
/// Their code is compiled only for tests and for the fuzzer.
const TEST_CODE: [&str; 5] = ["tests", "testing", "fuzzing", "recorder", "lib"];

/// The parts of each file's path below `src`, and its code without the tests at its end.
fn sources() -> impl Iterator<Item = (Vec<String>, String)> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let entries = WalkDir::new(root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(move |file| {
        let path = file.path().strip_prefix(root).unwrap().with_extension("");
        let parts = Vec::from_iter(path.iter().map(|part| part.to_str().unwrap().to_owned()));
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let is_test = parts.iter().any(|part| TEST_CODE.contains(&part.as_str()));
        (!is_test && parts != ["main"]).then(|| (parts, code.to_owned()))
    })
}

/// The names that follow `prefix`, each of a group in braces too.
fn named_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let paths = code
        .split(prefix)
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(group) => {
                let mut depth = 0;
                let is_outer_comma = move |letter| {
                    depth += i32::from(letter == '{') - i32::from(letter == '}');
                    letter == ',' && depth == 0
                };
                Vec::from_iter(group.split(';').next().unwrap().split(is_outer_comma))
            }
            None => vec![rest],
        });
    let names =
        paths.filter_map(|path| path.trim_start().split(|letter| !is_in_name(letter)).next());
    names.collect()
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let height = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    let mut upward = Vec::new();
    for (path, code) in sources() {
        let own = height(&path[0]).unwrap_or_else(|| panic!("{} is no layer", path[0]));
        let through_the_root =
            "super::".repeat(path.len() - usize::from(path.ends_with(&["mod".into()])));
        for name in [
            named_after("crate::", &code),
            named_after(&through_the_root, &code),
        ]
        .concat()
        {
            upward.extend(
                (height(name) > Some(own)).then(|| format!("{} uses {name}", path.join("/"))),
            );
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn no_kind_knows_another() {
    let of_kinds = sources().filter(|(path, _)| path[0] == "kinds" && path.len() > 2);
    for (path, code) in of_kinds {
        for name in named_after("kinds::", &code) {
            assert!(
                name == path[1] || !KINDS.contains(&name),
                "{} uses {name}",
                path.join("/")
            );
        }
    }
}
