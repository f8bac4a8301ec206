//! Text on a terminal: its order, its width and its colour; and the completions and the man page.

use crate::support::*;

fn report_with(variables: &[(&str, &str)], flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let traces = std::fs::read(testdata("engine/straggler/traces.jsonl.gz")).unwrap();
    sandbox.write("in/traces.jsonl.gz", traces);
    let mut command = sandbox.command(BINARY);
    command.args(["report", "in"]).args(flags);
    command
        .env_remove("NO_COLOR")
        .envs(variables.iter().copied());
    finish(&mut command, b"").ok().stdout
}

#[test]
fn the_order_is_that_of_the_page() {
    let text = report_with(&[], &["--verbose"]);
    let parts = [
        "Traced until",
        "rows/s, limited by",
        "What to try:",
        "  lane 0",
        "← the limit",
        "end to end",
    ];
    let places = parts.map(|part| text.find(part).unwrap());
    assert!(places.is_sorted() && places[0] < 10, "{text}");
    assert_has(&text, &["  in/traces.jsonl.gz:"]);
}

#[test]
fn a_report_fits_one_screen_unless_more_is_asked_for() {
    let sandbox = Sandbox::new();
    let field = std::fs::read_dir(testdata("field"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let others =
        ["demo", "spark/events", "otlp", "openlineage"].map(|input| testdata(input).into());
    for input in field.filter(|path| path.is_dir()).chain(others) {
        let mut command = sandbox.command(BINARY);
        let text = finish(command.arg("report").arg(&input).env("COLUMNS", "100"), b"")
            .ok()
            .stdout;
        assert!(text.lines().count() <= 24, "{input:?}:\n{text}");
    }
}

#[test]
fn no_line_passes_the_width_and_no_word_is_lost() {
    for lang in ["en", "zh"] {
        let whole = report_with(&[], &["-v", "--lang", lang]);
        let narrow = report_with(&[("COLUMNS", "72")], &["-v", "--lang", lang]);
        let widest = |text: &str| text.lines().map(textwrap::core::display_width).max();
        assert!(
            widest(&whole) > Some(72) && widest(&narrow) <= Some(72),
            "{narrow}"
        );
        let unbroken: String = narrow.split_whitespace().collect();
        for word in whole.split_whitespace() {
            assert!(unbroken.contains(word), "{word} is not in {narrow}");
        }
    }
}

#[test]
fn on_a_narrow_screen_a_record_stays_together() {
    let sandbox = Sandbox::new();
    let traces = testdata("agent/slow-table");
    let printed = |arguments: &[&str]| {
        let mut command = sandbox.command(BINARY);
        command.args(arguments).arg(&traces).env("COLUMNS", "80");
        finish(&mut command, b"").ok().stdout
    };
    let slowest = printed(&["slowest"]);
    let first = slowest.split("\n\n").next().unwrap();
    assert_has(
        first,
        &["2.394 s", "52996390284db0e9", "traces.jsonl.gz:84"],
    );
    let waterfall = printed(&["show", "52996390"]);
    assert!(
        waterfall
            .lines()
            .any(|line| line.contains("2.376 s") && line.contains('█'))
    );
}

#[test]
fn colour_is_for_a_terminal_unless_no_color_is_set() {
    let plain = report_with(&[], &[]);
    let coloured = report_with(&[("CLICOLOR_FORCE", "1")], &[]);
    assert!(!plain.contains('\x1b') && coloured.starts_with('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_eq!(
        report_with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], &[]),
        plain
    );
}

#[test]
fn completions_and_man_pages_have_the_commands_and_their_flags() {
    let sandbox = Sandbox::new();
    let printed = |arguments: &[&str]| sandbox.run(arguments).ok().stdout;
    for shell in ["bash", "zsh", "fish"] {
        assert_has(
            &printed(&["completions", shell]),
            &["summarize", "job-config"],
        );
    }
    assert_has(
        &printed(&["man"]),
        &[
            ".TH staintrace 1",
            "staintrace\\-report",
            ".SH EXAMPLES",
            "EXIT STATUS",
        ],
    );
    assert_has(
        &printed(&["man", "check"]),
        &["staintrace\\-check", "baseline"],
    );
    sandbox
        .run(&["man", "nothing"])
        .refused(&["no command `nothing`"]);
}
