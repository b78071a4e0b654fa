//! npy, npz and safetensors. `cargo xtask interop` checks them against NumPy itself.

use nd_serde::ndarray::array;
use nd_serde::{DType, ErrorKind, Order, npy, npz, safetensors};
use nd_testkit::{assert_same, counting};

fn npy_file(version: u8, header: &str, values: &[u8]) -> Vec<u8> {
    let mut file = b"\x93NUMPY".to_vec();
    file.extend([version, 0]);
    if version == 1 {
        file.extend((header.len() as u16).to_le_bytes());
    } else {
        file.extend((header.len() as u32).to_le_bytes());
    }
    file.extend(header.as_bytes());
    file.extend(values);
    file
}

#[test]
fn every_version_byte_order_and_order_reads() {
    for version in 1..=3 {
        let file = npy_file(
            version,
            "{\"shape\": (2L, 2L), 'fortran_order': True, 'descr': '>u2'}\n",
            &[0, 1, 0, 2, 0, 3, 1, 0],
        );
        assert_same(version, &npy::read(file.as_slice()).unwrap(), &array![[1_u16, 3], [2, 256]]);
    }
}

#[test]
fn other_contents_are_refused_by_name() {
    for (descr, word) in [
        ("'|O'", "pickled"),
        ("'<c8'", "complex"),
        ("'<U3'", "strings"),
        ("[('a', '<f4')]", "records"),
    ] {
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': (1,), }}");
        let error = npy::read(npy_file(1, &header, &[0; 12]).as_slice()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(error.message().contains(word), "{error}");
    }
}

#[test]
fn a_header_that_claims_too_much_costs_nothing() {
    let nested =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {}", "(".repeat(50_000));
    let huge = "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000, 1000000), }";
    for file in [
        npy_file(1, &nested, &[]),
        npy_file(1, huge, &[]),
        b"\x93NUMPY\x02\x00\xFF\xFF\xFF\x0F{".to_vec(),
    ] {
        assert_eq!(npy::read(file.as_slice()).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
fn named_arrays_keep_their_order() {
    let arrays = [
        ("z", counting(DType::F16, &[2, 3], Order::F)),
        ("a/b", counting(DType::Bool, &[], Order::C)),
        ("none", counting(DType::U64, &[0, 2], Order::C)),
    ];
    let named = || arrays.iter().map(|(name, array)| (name, array));

    let mut stored = Vec::new();
    let mut deflated = Vec::new();
    let mut tensors = Vec::new();
    npz::write(&mut stored, named()).unwrap();
    npz::compressed::write(&mut deflated, named()).unwrap();
    safetensors::write(&mut tensors, named()).unwrap();
    assert!(deflated.len() < stored.len());

    let expected = arrays.map(|(name, array)| (name.to_owned(), array));
    for loaded in [
        npz::read(stored.as_slice()),
        npz::read(deflated.as_slice()),
        safetensors::read(tensors.as_slice()),
    ] {
        assert_eq!(Vec::from_iter(loaded.unwrap()), expected);
    }
}

#[test]
fn names_must_be_distinct_and_stay_inside() {
    let one = array![1];
    assert!(safetensors::write(Vec::new(), [("a", &one), ("a", &one)]).is_err());
    assert!(npz::write(Vec::new(), [("../a", &one)]).is_err());
}

#[test]
fn safetensors_must_cover_its_data_exactly() {
    let tensor = |name: &str, start: u8| {
        format!(r#""{name}":{{"dtype":"U8","shape":[1],"data_offsets":[{start},{}]}}"#, start + 1)
    };
    let read = |first: String, second: String| {
        let header = format!("{{{first},{second}}}");
        let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &[0; 2]].concat();
        safetensors::read(file.as_slice())
    };

    assert_eq!(read(tensor("b", 1), tensor("a", 0)).unwrap().len(), 2);
    for second in [tensor("a", 1), tensor("b", 0), tensor("b", 2)] {
        assert_eq!(read(tensor("a", 0), second).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

/// As 1.0.0-beta3's `toNpyByteArray` writes it, with two bytes of stray memory at the end.
fn beta3_file(size: u8, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("'descr': '<?{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    [b"\\x93NUMPY1\x93NUMPY\x01F", format!("{header:68}\n").as_bytes(), values, b"r."].concat()
}

#[test]
fn what_beta3_wrote_for_npy_reads() {
    let read = |file: Vec<u8>| npy::read(file.as_slice()).unwrap();
    let floats = [1_f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes).concat();

    let matrix = read(beta3_file(4, "2, 3", &floats));
    assert_eq!(matrix.typed::<f32>().unwrap(), array![[1., 2., 3.], [4., 5., 6.]].into_dyn());
    let vector = read(beta3_file(8, "1,", &0.1_f64.to_le_bytes()));
    assert_eq!(vector.typed::<f64>().unwrap(), array![0.1].into_dyn());
    let scalar = read(beta3_file(4, "2885681296", &floats[..4]));
    assert_eq!(scalar.shape(), [0; 0]);

    let folder = tempfile::tempdir().unwrap();
    let column_view = folder.path().join("view.npy");
    std::fs::write(&column_view, beta3_file(4, "2, 1", &floats[..16])).unwrap();
    assert!(npy::load(column_view).unwrap_err().message().contains("wrote a view"));
}
