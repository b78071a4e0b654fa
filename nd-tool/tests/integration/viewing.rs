//! `nd view`: where the page goes, and the exit status.

use std::fs;

use crate::Sandbox;

#[test]
fn a_page_replaces_a_file_only_if_forced_and_never_its_input() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    assert_eq!(sandbox.ok("view adam.zip --output page.html"), "");
    assert_eq!(sandbox.ok("view adam.zip --output -").as_bytes(), sandbox.read("page.html"));

    let (_, errors) = sandbox.run("view adam.zip --output page.html", 3);
    assert!(errors.contains("--force"), "{errors}");
    sandbox.ok("view adam.zip --output page.html --force");
    sandbox.run("view adam.zip --output ./adam.zip --force", 2);
}

#[test]
fn a_damaged_file_gets_a_page_and_a_missing_one_none() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    sandbox.write("cut.zip", &sandbox.read("adam.zip")[..900]);
    let (_, errors) = sandbox.run("view adam.zip cut.zip --output cut.html", 1);
    assert!(errors.starts_with("error: cut.zip"), "{errors}");
    assert!(String::from_utf8(sandbox.read("cut.html")).unwrap().contains("Not valid"));

    sandbox.run("view missing.zip --output missing.html", 3);
    assert!(!sandbox.path("missing.html").exists());
}

#[cfg(unix)]
#[test]
fn without_a_browser_the_page_is_kept_and_named() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    let mut command = sandbox.command("view adam.zip");
    command.env("BROWSER", sandbox.path("no-browser")).env("TMPDIR", sandbox.path(""));
    let done = command.output().unwrap();

    assert!(String::from_utf8(done.stderr).unwrap().contains("no browser could be started"));
    let path = String::from_utf8(done.stdout).unwrap();
    assert!(fs::read_to_string(path.trim_end()).unwrap().contains("Healthy"));
}
