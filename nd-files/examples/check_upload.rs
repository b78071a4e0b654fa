//! Accepts only a sound model of modest size that has nothing in it for a JVM to run.

use std::env;

use nd_files::{
    Code, Expected, Format, Limit, Limits, OpenOptions, ReadOptions, ValidateOptions, validate_with,
};

fn main() {
    let limits = Limits::default().with(Limit::Expanded, 500_000_000);
    let reading = ReadOptions::new().with_limits(limits);
    let options = ValidateOptions::new()
        .with_expected(Expected::Format(Format::Model))
        .with_open_options(OpenOptions::new().with_read_options(reading));

    for path in env::args().skip(1) {
        let report = validate_with(&path, &options).deny(Code::JavaObject).deny(Code::NonFinite);
        println!("{} {path}", if report.is_valid() { "accepted" } else { "refused" });
        for issue in report.issues() {
            println!("  {}: {}", issue.code(), issue.message());
        }
    }
}
