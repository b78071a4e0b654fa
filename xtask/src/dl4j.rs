//! Fetching a release of DL4J from Maven, and running the programs in `xtask/java` on it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use nd_core::Release;

use crate::shell::{empty_work_folder, root, run, work_folder};

/// The releases that run on JDK 17, newest first.
pub const RELEASES: [Release; 8] = [
    Release::M2_1,
    Release::M1_1,
    Release::Beta7,
    Release::Beta3,
    Release::V0_9_1,
    Release::V0_7_2,
    Release::Rc3_10,
    Release::Rc3_8,
];

/// The only platform that all of these releases have native libraries for.
pub const PLATFORM: &str = "linux-x86_64";

/// One release, with our programs compiled against it.
pub struct Dl4j {
    folder: PathBuf,
    class_path: String,
}

impl Dl4j {
    pub fn prepare(release: Release) -> Result<Self> {
        let folder = work_folder(&format!("dl4j/{release}"));
        fs::create_dir_all(&folder)?;
        let libraries = resolve(&pom(release)?, &folder)
            .with_context(|| format!("cannot fetch DL4J {release}"))?;
        let classes = compile(release, &libraries)
            .with_context(|| format!("cannot compile for DL4J {release}"))?;
        Ok(Self { folder, class_path: format!("{}:{libraries}", classes.display()) })
    }

    /// Runs one of the programs of `Main.java` on a folder.
    pub fn run(&self, program: &str, folder: &Path) -> Result<()> {
        self.run_on(Command::new("java"), program, folder)
    }

    /// Like [`run`](Self::run), for many tiny jobs, which threads and the full compiler only slow down.
    pub fn run_small(&self, program: &str, folder: &Path) -> Result<()> {
        let mut java = Command::new("java");
        java.env("OMP_NUM_THREADS", "1").args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        self.run_on(java, program, folder)
    }

    fn run_on(&self, mut java: Command, program: &str, folder: &Path) -> Result<()> {
        // A crash leaves its log in the working folder.
        java.current_dir(&self.folder).args([
            "-Dfile.encoding=UTF-8",
            "-Djava.awt.headless=true",
            "-Duser.language=en",
            "-Duser.country=US",
        ]);
        // The locale decides how Java spells the names of files.
        java.env("LC_ALL", "C.UTF-8").args([
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        ]);
        run(java.args(["-cp", &self.class_path, "Main", program]).arg(folder))?;
        Ok(())
    }
}

struct Artifact {
    group: &'static str,
    name: &'static str,
    classifier: &'static str,
}

fn artifacts(release: Release) -> Vec<Artifact> {
    let of_nd4j = |name| Artifact { group: "org.nd4j", name, classifier: "" };
    if release == Release::Rc3_8 {
        return vec![of_nd4j("nd4j-x86")];
    }

    let mut artifacts =
        vec![of_nd4j("nd4j-native"), Artifact { classifier: PLATFORM, ..of_nd4j("nd4j-native") }];
    if release >= Release::V0_7_2 {
        artifacts.push(Artifact {
            group: "org.deeplearning4j",
            name: "deeplearning4j-nn",
            classifier: "",
        });
    }
    if release >= Release::V0_9_1 {
        artifacts.push(of_nd4j("nd4j-aeron"));
    }
    if release == Release::Beta7 {
        artifacts.push(of_nd4j("nd4j-kryo_2.12"));
    }
    artifacts
}

/// A Maven project that depends on all that we need of a release.
fn pom(release: Release) -> Result<String> {
    let mut pom = String::new();
    for Artifact { group, name, classifier } in artifacts(release) {
        write!(pom, "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>")?;
        writeln!(
            pom,
            "<version>{release}</version><classifier>{classifier}</classifier></dependency>"
        )?;
    }
    if release >= Release::V0_9_1 {
        pom += "<dependency><groupId>org.deeplearning4j</groupId><artifactId>deeplearning4j-nlp</artifactId>";
        write!(pom, "<version>{release}</version><exclusions>")?;
        // They would bring OpenCV, FFmpeg and HDF5.
        for group in ["org.bytedeco", "org.bytedeco.javacpp-presets"] {
            write!(
                pom,
                "<exclusion><groupId>{group}</groupId><artifactId>*</artifactId></exclusion>"
            )?;
        }
        pom += "</exclusions></dependency>\n";
    }
    if release == Release::M2_1 {
        pom += &picture_dependencies(release);
    }
    Ok(project(&pom))
}

/// A Maven project of nothing but these `dependency` elements.
pub fn project(dependencies: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>nd</groupId><artifactId>judge</artifactId><version>0</version><dependencies>\n{dependencies}</dependencies></project>\n"
    )
}

/// DataVec's readers, with OpenCV and without FFmpeg.
fn picture_dependencies(release: Release) -> String {
    let exclusions = ["ffmpeg", "ffmpeg-platform"].map(|name| {
        format!(
            "<exclusion><groupId>org.bytedeco</groupId><artifactId>{name}</artifactId></exclusion>"
        )
    });
    let artifacts = [
        ("org.datavec", "datavec-data-image"),
        ("org.deeplearning4j", "deeplearning4j-datavec-iterators"),
    ];
    let dependencies = artifacts.map(|(group, name)| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{release}</version><exclusions>{}</exclusions></dependency>\n",
            exclusions.concat()
        )
    });
    dependencies.concat()
}

/// Returns the class path, and asks Maven only if the last answer no longer holds.
pub fn resolve(pom: &str, folder: &Path) -> Result<String> {
    let pom_file = folder.join("pom.xml");
    let answer = folder.join("classpath.txt");
    if fs::read_to_string(&pom_file).is_ok_and(|old| old == pom)
        && let Ok(class_path) = fs::read_to_string(&answer)
        && class_path.split(':').all(|jar| Path::new(jar).is_file())
    {
        return Ok(class_path);
    }

    fs::write(&answer, "")?;
    fs::write(pom_file, pom)?;
    let mut maven = Command::new("mvn");
    maven.current_dir(folder).args(["-B", "-q", &format!("-Djavacpp.platform={PLATFORM}")]);
    run(maven.args(["dependency:build-classpath", "-Dmdep.outputFile=classpath.txt"]))?;
    Ok(fs::read_to_string(answer)?)
}

/// Compiles only if a source or a library has changed.
fn compile(release: Release, libraries: &str) -> Result<PathBuf> {
    let mut sources = BTreeMap::new();
    for source in fs::read_dir(root().join("xtask/java"))? {
        let source = source?;
        let selected = select_lines(&fs::read_to_string(source.path())?, release);
        let selected = selected.with_context(|| source.path().display().to_string())?;
        sources.insert(source.file_name(), selected);
    }

    let name = format!("dl4j/{release}/classes");
    let record = work_folder(&name).join("inputs.txt");
    let inputs = format!("{libraries}\n{sources:?}");
    if fs::read_to_string(&record).is_ok_and(|recorded| recorded == inputs) {
        return Ok(work_folder(&name));
    }

    let classes = empty_work_folder(&name)?;
    let mut javac = Command::new("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-encoding", "UTF-8"]);
    javac.args(["-cp", libraries, "-d"]).arg(&classes);
    for (file_name, text) in sources {
        let copy = classes.join(file_name);
        fs::write(&copy, text)?;
        javac.arg(copy);
    }
    run(&mut javac)?;
    fs::write(record, inputs)?;
    Ok(classes)
}

/// Blanks the lines that `// #if FIRST..LAST` keeps from this release, so line numbers still hold.
fn select_lines(source: &str, release: Release) -> Result<String> {
    let mut selected = String::new();
    // Whether each open `#if` holds, the outermost first.
    let mut conditions = Vec::new();
    for line in source.lines() {
        match line.trim().strip_prefix("// #") {
            None if conditions.contains(&false) => {}
            None => selected += line,
            Some("else") if let Some(holds) = conditions.last_mut() => *holds = !*holds,
            Some("end") if !conditions.is_empty() => {
                conditions.pop();
            }
            Some(directive) => conditions.push(holds_for(directive, release)?),
        }
        selected.push('\n');
    }
    ensure!(conditions.is_empty(), "an #if has no #end");
    Ok(selected)
}

/// Evaluates `if FIRST..LAST`, where either end may be left out.
fn holds_for(directive: &str, release: Release) -> Result<bool> {
    let range = directive.strip_prefix("if ").and_then(|range| range.split_once(".."));
    let Some((first, last)) = range else { bail!("unexpected #{directive}") };

    let is_late_enough = first.is_empty() || release >= first.parse()?;
    let is_early_enough = last.is_empty() || release <= last.parse()?;
    Ok(is_late_enough && is_early_enough)
}
