use nd_core::{Code, Limit, Limits, ReadOptions, Result, WriteOptions};
use nd_io::zip::{Archive, Packing, Timestamp};
use nd_io::{Blob, Context};

fn zip(packing: Packing) -> Vec<u8> {
    let entries = |out: &mut nd_io::Writer<'_>| {
        out.zip(|zip| {
            ["one", "two"].iter().try_for_each(|name| {
                zip.add(name, Timestamp::default(), packing, 0, |out| out.put(name.repeat(100)))
            })
        })
    };
    let mut streamed = Vec::new();
    nd_io::write(&mut streamed, &WriteOptions::new(), entries).unwrap();
    assert_eq!(streamed, nd_io::to_bytes(&WriteOptions::new(), entries).unwrap());
    streamed
}

fn second_entry(bytes: &[u8], limits: Limits) -> Result<Vec<u8>> {
    Archive::open(&Blob::memory(bytes, &Context::reading(&ReadOptions::new().with_limits(limits))))?
        .require("two", "the test")?
        .bytes()
}

fn replaced(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    for start in (0..bytes.len()).filter(|&start| bytes[start..].starts_with(from)) {
        changed[start..start + to.len()].copy_from_slice(to);
    }
    changed
}

#[test]
fn entries_come_back() {
    for packing in [Packing::Stored, Packing::Deflated] {
        assert_eq!(
            second_entry(&zip(packing), Limits::default()).unwrap(),
            "two".repeat(100).as_bytes()
        );
    }
}

#[test]
fn each_kind_of_damage_has_its_code() {
    let (stored, deflated) = (zip(Packing::Stored), zip(Packing::Deflated));
    let code = |bytes: &[u8]| second_entry(bytes, Limits::default()).unwrap_err().code();
    assert_eq!(code(&replaced(&stored, b"otwotwo", b"oTwo")), Code::Checksum);
    assert_eq!(code(&stored[..stored.len() - 30]), Code::Truncated);
    assert_eq!(code(&replaced(&deflated, b"one", b"two")), Code::Structure);
    assert_eq!(code(&replaced(&deflated, b"two", b"six")), Code::MissingEntry);
    assert_eq!(code(b"no zip at all"), Code::UnknownFormat);
    for size in [299_u32, 301, 4_000_000_000] {
        assert_eq!(
            code(&replaced(&deflated, &300_u32.to_le_bytes(), &size.to_le_bytes())),
            Code::Structure,
            "{size}"
        );
    }
}

#[test]
fn limits_name_themselves() {
    for limit in [Limit::Entries, Limit::Expanded] {
        let error =
            second_entry(&zip(Packing::Deflated), Limits::default().with(limit, 1)).unwrap_err();
        assert!(
            error.code() == Code::Limit && error.hints()[0].value() == Some(&format!("{limit}=N")),
            "{error}"
        );
    }
}
