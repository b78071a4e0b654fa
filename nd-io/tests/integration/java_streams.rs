//! Java's object streams, sound and hostile.

use nd_core::{Code, Result};
use nd_io::java::{Graph, MAGIC, encode_string_list};
use nd_io::{Blob, Context};

fn parse(bytes: &[u8]) -> Result<Graph> {
    Graph::read(&mut Blob::memory(bytes, &Context::default()).reader())
}

/// The start of an `Object[]` of one element, with its class described in place.
const ARRAY_OF_ONE: &[u8] =
    b"\x75\x72\0\x13[Ljava.lang.Object;\0\0\0\0\0\0\0\0\x02\0\0\x78\x70\0\0\0\x01";

#[test]
fn a_list_of_strings_comes_back() {
    let names = ["a\0b", "\u{1F600}", "a\0b"].map(String::from);
    let stream = encode_string_list(&names).unwrap();
    let graph = parse(&stream).unwrap();
    let texts: Vec<_> = graph.root().elements().iter().map(|name| name.text().unwrap()).collect();
    assert_eq!(texts, names);
    assert_eq!(graph.class_names().into_iter().collect::<Vec<_>>(), ["java.util.ArrayList"]);
    assert!((0..stream.len()).all(|len| parse(&stream[..len]).is_err()));
}

#[test]
fn an_array_may_hold_itself() {
    let graph = parse(&[MAGIC, ARRAY_OF_ONE, b"\x71\0\x7E\0\x01"].concat()).unwrap();
    assert!(graph.root().elements()[0].is_same_object(graph.root()));
    assert!(graph.root().find_all(&Context::default(), |_| false).unwrap().is_empty());
}

#[test]
fn endless_nesting_meets_a_limit() {
    let nested = [MAGIC, &ARRAY_OF_ONE.repeat(10_000)].concat();
    assert_eq!(parse(&nested).unwrap_err().code(), Code::Limit);
}

#[test]
fn a_claimed_length_allocates_nothing() {
    let error = parse(
        &[MAGIC, b"\x75\x72\0\x02[D\0\0\0\0\0\0\0\0\x02\0\0\x78\x70\x7F\xFF\xFF\xFF"].concat(),
    )
    .unwrap_err();
    assert_eq!(error.code(), Code::Truncated);
}

#[test]
fn objects_that_multiply_by_sharing_meet_a_limit() {
    // Each `Object[]` holds the next one twice: in place, and by its handle.
    const DEPTH: u8 = 60;
    let mut stream = [MAGIC, &ARRAY_OF_ONE[..ARRAY_OF_ONE.len() - 1], b"\x02"].concat();
    stream.extend(b"\x75\x71\0\x7E\0\0\0\0\0\x02".repeat(DEPTH.into()));
    stream.extend(b"\x70\x70");
    for handle in (2..DEPTH + 2).rev() {
        stream.extend([0x71, 0, 0x7E, 0, handle]);
    }

    let graph = parse(&stream).unwrap();
    let error = graph.root().find_all(&Context::default(), |_| false).unwrap_err();
    assert_eq!(error.code(), Code::Limit);
}
