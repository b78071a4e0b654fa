//! Our validator's verdicts beside DL4J's, as a table in the docs.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use nd_core::{DType, Release, Report};
use nd_files::{Expected, Format, ValidateOptions, validate_stream_with};
use nd_testkit::damage::{Case, cases};

use crate::dl4j::Dl4j;
use crate::docs;
use crate::shell::empty_work_folder;

pub fn run(check: bool) -> Result<()> {
    let dl4j = Dl4j::prepare(Release::LATEST)?;
    let cases = cases();

    let mut table = String::from("| Checked as | File | DL4J | nd |\n| --- | --- | --- | --- |\n");
    for (case, theirs) in cases.iter().zip(ask(&dl4j, &cases)?) {
        let report = ours(case)?;
        let code = report.issues().first().map(|issue| format!(" (`{}`)", issue.code()));
        let code = code.unwrap_or_default();
        let verdict = report.verdict().to_string();
        let theirs = if theirs == verdict { theirs } else { format!("**{theirs}**") };
        writeln!(
            table,
            "| `{}` | {} | {theirs} | {verdict}{code} |",
            case.expected, case.description
        )?;
    }
    docs::set_table("validation.md", "verdicts", &table, check)
}

fn ours(case: &Case) -> Result<Report> {
    let expected: Expected = case.expected.parse()?;
    let mut options = ValidateOptions::new().with_expected(expected);
    if expected == Expected::Zip {
        options = options.with_entries(["a"]);
    }

    let report = validate_stream_with(case.bytes.as_slice(), &options);
    if expected == Format::Nd4j.into() {
        return Ok(report.require_dtypes(&[DType::F32]));
    }
    Ok(report)
}

/// Some files crash the JVM; a new one then goes on with the rest.
fn ask(dl4j: &Dl4j, cases: &[Case]) -> Result<Vec<String>> {
    let folder = empty_work_folder("verdicts")?;
    let mut list = String::new();
    for (index, case) in cases.iter().enumerate() {
        fs::write(folder.join(format!("{index}.{}", case.expected)), &case.bytes)?;
        writeln!(list, "{0}\t{index}.{0}", case.expected)?;
    }
    fs::write(folder.join("cases.tsv"), list)?;

    let outcome = dl4j.run("validate", &folder);
    let mut verdicts: Vec<_> =
        fs::read_to_string(folder.join("verdicts.txt"))?.lines().map(str::to_owned).collect();
    if let Err(error) = outcome {
        ensure!(verdicts.len() < cases.len(), error);
        verdicts.push("crashes the JVM".into());
        verdicts.extend(ask(dl4j, &cases[verdicts.len()..])?);
    }
    Ok(verdicts)
}
