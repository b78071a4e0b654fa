//! Arrays made from nothing but values, in each form that a release reads.

use anyhow::{Result, ensure};
use nd_core::ndarray::{array, s};
use nd_core::{Array, ArrayView, DType, Order, Release};
use nd_files::nd_serde::nd4j::{self, Record};
use nd_files::nd_serde::{aeron, base64, binary_serde, csv, json, kryo, nd4j_text, npy, npz};
use nd_testkit::{counting, fixture, tensors_in};

use super::{Exam, expect};

pub(super) fn ask(exam: &mut Exam) -> Result<()> {
    let release = exam.release;
    let is_typed = release >= Release::Beta7;
    for &dtype in if is_typed { DType::ALL } else { &[DType::F32, DType::F64] } {
        let (cube, matrix) =
            (counting(dtype, &[2, 3, 4], Order::C), counting(dtype, &[3, 2], Order::F));
        let extremes = fixture(Release::LATEST, &format!("records/{dtype}.bin"))
            .tensors()
            .into_iter()
            .filter(|(name, _)| name == "extremes");
        let small = [&[1, 3][..], &[3], &[], &[2, 0]]
            .into_iter()
            .take(if is_typed { 4 } else { 3 })
            .map(|shape| counting(dtype, shape, Order::C));
        let others: Vec<_> = extremes.map(|(_, array)| array).chain(small).collect();
        for view in [
            cube.view(),
            cube.view().permute(&[2, 0, 1])?,
            cube.view().slice_axis(1, 1..3)?,
            matrix.view(),
        ]
        .into_iter()
        .chain(others.iter().map(Array::view))
        {
            ask_one(exam, "nd4j", &view)?;
        }
        // What DL4J itself misreads in these forms is left out; writing it warns or is refused.
        let is_common =
            !matches!(dtype, DType::Bool | DType::BF16 | DType::U16 | DType::U32 | DType::U64);
        let forms = [
            ("binary-serde", release >= Release::V0_9_1 && is_common),
            ("json", is_typed && (is_common || dtype == DType::Bool)),
            ("npy", is_typed && is_common),
        ];
        for (form, _) in forms.into_iter().filter(|(_, is_read)| *is_read) {
            ask_one(exam, form, &matrix.view())?;
        }
    }
    if release < Release::V0_9_1 {
        return Ok(());
    }
    let floats = array![[0.1_f32, -2.5e-7, 3e20, 9.0], [0.0, 1234.567, -1.0, 9.0]];
    let forms = [
        ("aeron", true),
        ("base64", true),
        ("json-base64", true),
        ("csv", true),
        ("nd4j-text", release >= Release::Beta3),
        ("npz", is_typed),
        ("kryo", release == Release::Beta7),
    ];
    for (form, _) in forms.into_iter().filter(|(_, is_read)| *is_read) {
        ask_one(exam, form, &floats.slice(s![.., ..3]).reversed_axes().into())?;
    }
    if release >= Release::Beta3 {
        ask_one(exam, "nd4j-text", &counting(DType::F32, &[2, 3, 2], Order::F).view())?;
    }
    for codec in ["gzip", "float16", "float8", "int8", "uint8", "int16", "threshold=0.5"]
        .into_iter()
        .take(if is_typed { 1 } else { 7 })
    {
        let file = exam.file(codec);
        Record::from(Array::from(array![[0.3_f32, -1.7], [12.25, 0.0]]))
            .with_compression(Some(codec.parse()?))
            .save_with(&file, &exam.options())?;
        let expected = vec![("array".to_owned(), nd4j::load(&file)?)];
        exam.ask("nd4j", &[&file], move |answer, _| expect(answer, &expected, 0.0));
    }
    Ok(())
}

fn ask_one(exam: &mut Exam, form: &str, array: &ArrayView<'_>) -> Result<()> {
    let (file, options) = (exam.file(format!("{}.{form}", array.dtype())), &exam.options());
    let saved = match form {
        "nd4j" => nd4j::save_with(&file, array, options),
        "nd4j-text" => nd4j_text::save_with(&file, array, options),
        "binary-serde" => binary_serde::save_with(&file, array, options),
        "aeron" => aeron::save_with(&file, array, options),
        "kryo" => kryo::save_with(&file, array, options),
        "base64" => base64::save_with(&file, array, options),
        "json" => json::save_with(&file, array, options),
        "json-base64" => json::base64::save_with(&file, array, options),
        "npy" => npy::save_with(&file, array, options),
        "npz" => npz::save_with(&file, [("array", array)], options),
        _ => csv::save_with(&file, array, options),
    }?;
    let (expected, keeps_shape) =
        (vec![("array".to_owned(), array.pack_any_order()?)], saved.changes().is_empty());
    exam.ask(
        &format!("{form}:{}", if array.dtype() == DType::F64 { "DOUBLE" } else { "FLOAT" }),
        &[&file],
        move |answer, _| {
            expect(answer, &expected, 0.0)?;
            let (found, expected) = (&tensors_in(answer)[0].1, &expected[0].1);
            ensure!(
                found.dtype() == expected.dtype()
                    && (found.shape() == expected.shape() || !keeps_shape),
                "DL4J saw {} {:?}",
                found.dtype(),
                found.shape()
            );
            Ok(())
        },
    );
    Ok(())
}
