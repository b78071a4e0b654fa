//! The product as a stranger gets it: from the packaged crates, from git, and as a wheel.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, root, work_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CRATES: [&str; 10] = [
    "nd-core",
    "nd-io",
    "nd-serde",
    "nd-normalize",
    "nd-word2vec",
    "nd-model-io",
    "nd-onnx",
    "nd-files",
    "nd-view",
    "nd-tool",
];
const MODEL: &str = "fixtures/1.0.0-M2.1/models/with-normalizer.zip";

pub fn run() -> Result<()> {
    let temporary = tempfile::tempdir()?;
    Stranger { folder: temporary.path() }.try_packages()
}

/// Like [`run`], and then installs from git and with pip.
pub fn run_with_installers() -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let stranger = Stranger { folder: temporary.path() };
    stranger.try_packages()?;
    stranger.try_installing_from_git()?;
    stranger.try_wheel()
}

/// A run of an example, as `docs/rust.md` shows it.
struct Example<'a> {
    package: &'a str,
    feature: Option<&'a str>,
    name: &'a str,
    arguments: Vec<&'a str>,
    output: &'a str,
}

impl<'a> Example<'a> {
    fn parse(block: &'a str) -> Option<Self> {
        let (command, output) = block.split_once("```")?.0.split_once('\n')?;
        let words: Vec<_> = command.split(' ').collect();
        let (package, feature, rest) = match words[..] {
            [package, "--features", feature, ref rest @ ..] => (package, Some(feature), rest),
            [package, ref rest @ ..] => (package, None, rest),
            [] => return None,
        };
        let ["--example", name, "--", ref arguments @ ..] = *rest else { return None };
        Some(Self { package, feature, name, arguments: arguments.into(), output })
    }
}

/// Someone outside the checkout.
struct Stranger<'a> {
    folder: &'a Path,
}

impl Stranger<'_> {
    fn try_packages(&self) -> Result<()> {
        self.unpack()?;
        self.try_examples()?;
        self.try_installing(&["--path", "nd-tool"])
    }

    /// Unpacks each crate, and has Cargo take it in place of the registry's.
    fn unpack(&self) -> Result<()> {
        let mut package = cargo("package --quiet --no-verify --allow-dirty");
        shell::run(package.args(CRATES.map(|name| format!("--package={name}"))))?;

        let mut patches = vec!["[patch.crates-io]".to_owned()];
        for name in CRATES {
            let archive = work_folder("").with_file_name(format!("package/{name}-{VERSION}.crate"));
            // Fresh times, because Cargo goes by them and the archive's are all the same.
            shell::run(self.command("tar").arg("-xmf").arg(archive))?;
            fs::rename(self.folder.join(format!("{name}-{VERSION}")), self.folder.join(name))?;
            for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
                ensure!(self.folder.join(name).join(file).is_file(), "{name} lacks {file}");
            }
            if name != "nd-tool" {
                patches.push(format!("{name}.path = '{name}'"));
            }
        }

        fs::create_dir(self.folder.join(".cargo"))?;
        fs::write(self.folder.join(".cargo/config.toml"), patches.join("\n"))?;
        fs::create_dir(self.folder.join("target"))?;
        Ok(symlink(root().join("fixtures"), self.folder.join("fixtures"))?)
    }

    /// Makes each example a project of its own, which depends on one crate.
    fn try_examples(&self) -> Result<()> {
        let page = fs::read_to_string(root().join("docs/rust.md"))?;
        let examples = page.split("$ cargo run -p ").skip(1).map(Example::parse);
        let examples: Vec<_> =
            examples.collect::<Option<_>>().context("a command is of another form")?;
        ensure!(!examples.is_empty(), "the page has no examples");

        for Example { package, feature, name, .. } in &examples {
            let project = self.folder.join("projects").join(name);
            fs::create_dir_all(project.join("src"))?;
            fs::copy(
                self.folder.join(format!("{package}/examples/{name}.rs")),
                project.join("src/main.rs"),
            )?;
            let features = feature.as_slice();
            let manifest = format!(
                "[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{package} = {{ version = '{VERSION}', features = {features:?} }}"
            );
            fs::write(project.join("Cargo.toml"), manifest)?;
        }

        // One workspace builds them and the command at once, with the versions that we have tested.
        let workspace = "[workspace]\nresolver = '3'\nmembers = ['projects/*', 'nd-tool']";
        fs::write(self.folder.join("Cargo.toml"), workspace)?;
        fs::copy(root().join("Cargo.lock"), self.folder.join("Cargo.lock"))?;
        shell::run(self.command(env!("CARGO")).args(["build", "--quiet", "--bins"]))?;
        fs::remove_file(self.folder.join("Cargo.toml"))?;

        let programs = work_folder("package/debug");
        for Example { name, arguments, output, .. } in examples {
            let printed = shell::run(self.command(programs.join(name)).args(arguments))?;
            ensure!(printed == output, "docs/rust.md is stale: {name} prints\n{printed}");
        }
        self.try_command("the packaged crates", &programs.join("nd"))
    }

    fn try_installing(&self, source: &[&str]) -> Result<()> {
        let mut install = self.command(env!("CARGO"));
        install.args(["install", "--debug", "--force", "--root", "installed"]).args(source);
        shell::run(&mut install)?;

        let origin = format!("cargo install {}", source.join(" "));
        self.try_command(&origin, &self.folder.join("installed/bin/nd"))
    }

    fn try_installing_from_git(&self) -> Result<()> {
        // Only the packaged crates need the patches.
        fs::write(self.folder.join(".cargo/config.toml"), "")?;
        let url = format!("file://{}", root().display());
        self.try_installing(&["--locked", "--git", &url, "nd-tool"])
    }

    fn try_wheel(&self) -> Result<()> {
        let programs = self.folder.join("venv/bin");
        shell::run(self.command("python3").args(["-m", "venv", "venv"]))?;
        let mut pip = self.command(programs.join("pip"));
        shell::run(pip.arg("install").arg(root()).env("MATURIN_PEP517_ARGS", "--profile dev"))?;
        let mut predict = self.command(programs.join("nd"));
        shell::run(predict.args([
            "predict",
            MODEL,
            "nd-serde/examples/flowers.csv",
            "--columns=0-3",
        ]))?;
        self.try_command("the wheel", &programs.join("nd"))
    }

    fn try_command(&self, origin: &str, nd: &Path) -> Result<()> {
        for arguments in [
            &["inspect", MODEL][..],
            &["validate", MODEL],
            &["convert", MODEL, "weights.npz", "--force"],
            &["diff", MODEL, "weights.npz"],
        ] {
            shell::run(self.command(nd).args(arguments))?;
        }
        println!("nd from {origin} works");
        Ok(())
    }

    fn command(&self, program: impl Into<PathBuf>) -> Command {
        let mut command = Command::new(program.into());
        command.current_dir(self.folder).env("CARGO_TARGET_DIR", work_folder("package"));
        // With one profile for every build, each reuses the dependencies of the one before.
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }
}
