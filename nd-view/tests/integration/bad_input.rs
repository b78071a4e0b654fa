//! Damaged files, and text that would like to be markup.

use std::fs;

use nd_testkit::damage;
use nd_view::Page;
use nd_view::nd_files::{Code, validate_stream};
use serde_json::{Value, json};

use crate::{digest_of, each, fixture};

fn digest_of_cut(name: &str, lost: usize) -> Value {
    let bytes = fs::read(fixture(name)).unwrap();
    let page = Page::read(&bytes[..bytes.len() - lost]).unwrap();
    assert!(page.html().contains("Below is what could be read"), "{name}");
    digest_of(&page)
}

#[test]
fn every_damaged_file_gives_a_page_with_its_faults() {
    for case in damage::cases() {
        let page = Page::read(case.bytes.as_slice()).unwrap();
        let report = validate_stream(case.bytes.as_slice());
        assert_eq!(page.reports()[0].verdict(), report.verdict(), "{}", case.description);

        let codes = each(&digest_of(&page)["findings"], "code");
        for issue in report.issues() {
            assert!(
                codes.as_array().unwrap().contains(&issue.code().name().into()),
                "{}",
                case.description
            );
        }
    }
}

#[test]
fn what_lies_before_a_cut_is_shown() {
    let model = digest_of_cut("models/adam.zip", 400);
    assert_eq!(each(&model["graph"]["nodes"], "name"), json!(["input", "0", "1"]));
    assert_eq!(model["tensors"][0]["tally"]["finite"], 12);

    let data = digest_of_cut("datasets/table.bin", 4);
    assert_eq!(each(&data["data"], "name"), json!(["features"]));

    let vectors = digest_of(&Page::read("3 2\nday 1 0\nnight 0 1\nnoon 1".as_bytes()).unwrap());
    assert_eq!(each(&vectors["words"]["words"], "text"), json!(["day", "night"]));
}

#[test]
fn a_file_that_is_not_there_is_an_error() {
    assert_eq!(Page::open("no such file").unwrap_err().code(), Code::Io);
}

#[test]
fn names_stay_text() {
    const NAME: &str = "</script><img src=x onerror='go()'><!--";
    let page = Page::read(format!("{NAME},b\n1,2\n").as_bytes()).unwrap();
    assert_eq!(digest_of(&page)["data"][0]["columns"][0]["name"], NAME);
    assert!(!page.html().contains("<img") && !page.html().contains("<!--"));

    let frame = page.iframe();
    let (_, document) = frame.split_once("srcdoc=\"").unwrap();
    assert_eq!(document.split_once('"').unwrap().1, "></iframe>");
}
