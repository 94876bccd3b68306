//! The manual: the tutorial's commands work and print what it says, and every link leads somewhere.

use std::path::{Path, PathBuf};

use crate::support::{Sandbox, binary, files_in, repository};

/// The lines of a page's code blocks in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_tutorial_runs_as_written() {
    let (page, sandbox) = (include_str!("../../docs/tutorial.md"), Sandbox::new());
    let launcher = std::env::var("MPIRUN").unwrap_or("mpirun".into());
    let script = blocks(page, "sh").collect::<String>().replace("mpirun ", &format!("{launcher} "));
    let path =
        format!("{}:{}", Path::new(&binary()).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let outcome = sandbox.program("sh", ["-euc", &script]).env("PATH", path).succeeds();
    let shown = Vec::from_iter(blocks(page, "text").flat_map(str::lines));
    let (notes, lines): (Vec<&str>, Vec<&str>) = shown.iter().partition(|line| line.starts_with("note:"));
    assert_eq!(Vec::from_iter(outcome.stderr.lines()), notes);
    lines.into_iter().chain(["They differ."]).for_each(|line| _ = outcome.prints(line));
    for picture in ["fronts", "deepening", "lee"] {
        assert!(sandbox.read(format!("{picture}.png")).starts_with(b"\x89PNG"));
    }
}

/// What follows `#` in a link to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
}

#[test]
fn every_link_has_its_file_and_its_heading() {
    let pages = ["docs", ".", "validate", "validate/reference"].map(|folder| files_in(folder, "md")).concat();
    let (mut broken, mut linked) = (Vec::new(), Vec::<PathBuf>::new());
    for page in &pages {
        let text = std::fs::read_to_string(page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() { page.clone() } else { page.with_file_name(name) };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
            linked.extend(target.canonicalize().ok().filter(|_| page.ends_with("README.md")));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    let unlisted = |page: &PathBuf| {
        page.starts_with(repository("docs")) && !linked.contains(&page.canonicalize().unwrap())
    };
    assert_eq!(Vec::from_iter(pages.into_iter().filter(unlisted)), Vec::<PathBuf>::new());
}
