//! Arrays made from nothing but values, in each form that a release reads.

use anyhow::{Result, ensure};
use nd_core::ndarray::{array, s};
use nd_core::{Array, ArrayView, DType, Order, Release};
use nd_files::nd_serde::nd4j::{self, Record};
use nd_files::nd_serde::{aeron, base64, binary_serde, csv, json, kryo, nd4j_text, npy, npz};
use nd_testkit::{counting, fixture, tensors_in};

use super::{Exam, Named, expect};

pub(super) fn ask(exam: &mut Exam) -> Result<()> {
    let dtypes = if has_all_types(exam.release) { DType::ALL } else { &[DType::F32, DType::F64] };
    for &dtype in dtypes {
        ask_about_layouts(exam, dtype)?;
        ask_about_typed_forms(exam, dtype)?;
    }
    if exam.release >= Release::V0_9_1 {
        ask_about_float_forms(exam)?;
        ask_about_codecs(exam)?;
    }
    Ok(())
}

fn has_all_types(release: Release) -> bool {
    release >= Release::Beta7
}

/// Records of every kind of shape and strides, and of the type's extreme values.
fn ask_about_layouts(exam: &mut Exam, dtype: DType) -> Result<()> {
    let cube = counting(dtype, &[2, 3, 4], Order::C);
    ask_one(exam, "nd4j", &cube.view())?;
    ask_one(exam, "nd4j", &cube.view().permute(&[2, 0, 1])?)?;
    ask_one(exam, "nd4j", &cube.view().slice_axis(1, 1..3)?)?;
    ask_one(exam, "nd4j", &counting(dtype, &[3, 2], Order::F).view())?;

    for (name, array) in fixture(Release::LATEST, &format!("records/{dtype}.bin")).tensors() {
        if name == "extremes" {
            ask_one(exam, "nd4j", &array.view())?;
        }
    }

    let mut shapes: Vec<&[usize]> = vec![&[1, 3], &[3], &[]];
    if has_all_types(exam.release) {
        shapes.push(&[2, 0]);
    }
    for shape in shapes {
        ask_one(exam, "nd4j", &counting(dtype, shape, Order::C).view())?;
    }
    Ok(())
}

/// What DL4J itself misreads in these forms is left out; writing it warns or is refused.
fn ask_about_typed_forms(exam: &mut Exam, dtype: DType) -> Result<()> {
    let is_typed = has_all_types(exam.release);
    let is_common =
        !matches!(dtype, DType::Bool | DType::BF16 | DType::U16 | DType::U32 | DType::U64);
    let forms = [
        ("binary-serde", exam.release >= Release::V0_9_1 && is_common),
        ("json", is_typed && (is_common || dtype == DType::Bool)),
        ("npy", is_typed && is_common),
    ];

    let matrix = counting(dtype, &[3, 2], Order::F);
    for (form, is_read) in forms {
        if is_read {
            ask_one(exam, form, &matrix.view())?;
        }
    }
    Ok(())
}

fn ask_about_float_forms(exam: &mut Exam) -> Result<()> {
    let release = exam.release;
    let forms = [
        ("aeron", true),
        ("base64", true),
        ("json-base64", true),
        ("csv", true),
        ("nd4j-text", release >= Release::Beta3),
        ("npz", has_all_types(release)),
        ("kryo", release == Release::Beta7),
    ];

    let floats = array![[0.1_f32, -2.5e-7, 3e20, 9.0], [0.0, 1234.567, -1.0, 9.0]];
    let with_gaps = floats.slice(s![.., ..3]).reversed_axes().into();
    for (form, is_read) in forms {
        if is_read {
            ask_one(exam, form, &with_gaps)?;
        }
    }
    if release >= Release::Beta3 {
        ask_one(exam, "nd4j-text", &counting(DType::F32, &[2, 3, 2], Order::F).view())?;
    }
    Ok(())
}

fn ask_about_codecs(exam: &mut Exam) -> Result<()> {
    let mut codecs = vec!["gzip"];
    if !has_all_types(exam.release) {
        codecs.extend(["float16", "float8", "int8", "uint8", "int16", "threshold=0.5"]);
    }

    for codec in codecs {
        let file = exam.file(codec);
        let record = Record::from(Array::from(array![[0.3_f32, -1.7], [12.25, 0.0]]));
        record.with_compression(Some(codec.parse()?)).save_with(&file, &exam.options())?;

        let expected = single(nd4j::load(&file)?);
        exam.ask("nd4j", &[&file], move |answer, _| expect(answer, &expected, 0.0));
    }
    Ok(())
}

/// The tensors of an answer about one array.
fn single(array: Array) -> Named {
    vec![("array".to_owned(), array)]
}

fn ask_one(exam: &mut Exam, form: &str, array: &ArrayView<'_>) -> Result<()> {
    let file = exam.file(format!("{}.{form}", array.dtype()));
    let options = &exam.options();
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

    let expected = single(array.pack_any_order()?);
    let may_change_shape = !saved.changes().is_empty();
    let java_type = if array.dtype() == DType::F64 { "DOUBLE" } else { "FLOAT" };
    exam.ask(&format!("{form}:{java_type}"), &[&file], move |answer, _| {
        expect(answer, &expected, 0.0)?;

        let (_, theirs) = &tensors_in(answer)[0];
        let (_, ours) = &expected[0];
        let shapes_agree = may_change_shape || theirs.shape() == ours.shape();
        let types_agree = theirs.dtype() == ours.dtype();
        ensure!(types_agree && shapes_agree, "DL4J saw {} {:?}", theirs.dtype(), theirs.shape());
        Ok(())
    });
    Ok(())
}
