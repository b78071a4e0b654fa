use nd_serde::csv::{self, DecimalMark, Header, Labels, TableOptions};
use nd_serde::ndarray::{Array3, array};
use nd_serde::{Array, ErrorKind};
use nd_testkit::assert_same;

fn read(text: &str, options: &TableOptions) -> Array {
    csv::read_with(text.as_bytes(), options).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[test]
fn each_way_of_saving_a_table_gives_the_same_numbers() {
    let ways = [
        ("clean", "1.5,-2,3000\n4,0.25,6\n"),
        ("no final line end", "1.5,-2,3000\n4,0.25,6"),
        ("byte order mark", "\u{FEFF}1.5,-2,3000\n4,0.25,6\n"),
        ("CRLF", "1.5,-2,3000\r\n4,0.25,6\r\n"),
        ("CR", "1.5,-2,3000\r4,0.25,6\r"),
        ("header", "a,b,c\n1.5,-2,3000\n4,0.25,6\n"),
        ("header and units", "a,b,c\ncm,kg,s\n1.5,-2,3000\n4,0.25,6\n"),
        ("quoted header", "\"a, first\",\"b\nsecond\",c\n1.5,-2,3000\n4,0.25,6\n"),
        ("titles", "Results of 2024\nExported today, by hand\n\na,b,c\n1.5,-2,3000\n4,0.25,6\n"),
        ("padded titles", "Results,,\nYear,2024,\n,,\na,b,c\n1.5,-2,3000\n4,0.25,6\n"),
        ("title without a header", "Results\n1.5,-2,3000\n4,0.25,6\n"),
        ("empty rows", "\n1.5,-2,3000\n\n,,\n  \n4,0.25,6\n\n"),
        ("trailing delimiters", "a,b,c,\n1.5,-2,3000,\n4,0.25,6,,\n"),
        ("a margin", ",a,b,c\n,1.5,-2,3000\n,4,0.25,6\n"),
        ("tabs", "first column\tb\tc\n1.5\t-2\t3000\n4\t0.25\t6\n"),
        ("semicolons", "1.5;-2;3000\n4;0.25;6\n"),
        ("decimal commas", "Messwerte, 2024\na;b;c\n1,5;-2;3000\n4;0,25;6\n"),
        ("decimal commas and thousands", "1,5;\u{2212}2;3.000\n4;0,25;6\n"),
        ("quoted decimal commas", "\"1,5\",-2,3000\n4,\"0,25\",6\n"),
        ("quoted thousands", "1.5,-2,\"3,000\"\n4,0.25,6\n"),
        ("spaced thousands", "1,5;-2;3\u{A0}000\n4;0,25;6\n"),
        ("Excel's hint", "sep=|\n1.5|-2|3000\n4|0.25|6\n"),
        ("padding", " 1.5 , -2 , 3000\n +4 , .25 , 6.\n"),
        ("savetxt", "# a b c\n1.500e+00  -2.000e+00 3.000e+03\n  4.0E0 2.5e-01 6\n"),
    ];
    for (way, text) in ways {
        assert_same(
            way,
            &read(text, &TableOptions::new()),
            &array![[1.5, -2.0, 3000.0], [4.0, 0.25, 6.0]],
        );
    }
    let utf16: Vec<_> =
        "\u{FEFF}ä\tb\r\n1\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_same("UTF-16", &csv::read(utf16.as_slice()).unwrap(), &array![[1.0, 2.0]]);
}

#[test]
fn doubt_names_the_line_the_column_and_the_option_that_settles_it() {
    let options = TableOptions::new;
    let cases = [
        (
            "1\t2,345\n",
            "line 1, column 2",
            "--decimal",
            options().with_decimal(DecimalMark::Comma),
            array![[1.0, 2.345]],
        ),
        (
            "x\n1,5\n2,5\n",
            "line 2",
            "--delimiter",
            options().with_decimal(DecimalMark::Comma),
            array![[1.5], [2.5]],
        ),
        (
            "1,2\n\n3,\n",
            "line 3, column 2",
            "--missing",
            options().with_missing(0.0),
            array![[1.0, 2.0], [3.0, 0.0]],
        ),
        (
            "1,2\n#N/A,4\n",
            "line 2, column 1",
            "--missing",
            options().with_missing(0.0),
            array![[1.0, 2.0], [0.0, 4.0]],
        ),
        (
            "a,b\r\n1,x\r\n2,y\r\n",
            "line 2, column 2",
            "--columns",
            options().with_columns(["A"]),
            array![[1.0], [2.0]],
        ),
        (
            "id,2019\n1,2\n",
            "line 1, column 1",
            "--header",
            options().with_header(Header::Present),
            array![[1.0, 2.0]],
        ),
        (
            "2024\n1,2\n3,4\n",
            "line 1",
            "--skip-rows",
            options().with_skip_rows(1),
            array![[1.0, 2.0], [3.0, 4.0]],
        ),
    ];
    for (text, place, option, settled, expected) in cases {
        let error = csv::read(text.as_bytes()).unwrap_err();
        assert!(
            error.place().to_string() == place && error.message().contains(option),
            "{text:?}: {error}"
        );
        assert_same(text, &read(text, &settled), &expected);
    }
}

#[test]
fn no_row_is_dropped_in_silence() {
    for text in [
        "1.2x\n3\n4\n",
        "1,2,3\n4,5\n",
        "1,2\n3,4,5\n6,7\n",
        "NA,NA\n1,2\n",
        "1;2.5\n3;4,5\n",
        "1,2\na,b\n3,4\n",
        "1,2\n\"3,4\n",
        "",
        "words\n",
    ] {
        assert!(csv::read(text.as_bytes()).is_err(), "{text:?}");
    }
}

#[test]
fn another_encoding_has_to_be_named() {
    let latin = b"gr\xF6\xDFe\n1\n";
    assert!(csv::read(&latin[..]).unwrap_err().message().contains("--encoding"));
    let options = TableOptions::new().with_encoding("latin1").unwrap().with_columns(["größe"]);
    assert_same("latin1", &csv::read_with(&latin[..], &options).unwrap(), &array![[1.0]]);
}

#[test]
fn values_come_back_exactly() {
    for array in [
        Array::from(array![
            [f64::from(0.1_f32), -0.0],
            [f64::NAN, f64::NEG_INFINITY],
            [5e-324, 1e300]
        ]),
        array![[i64::MIN, i64::MAX]].into(),
        array![[u64::MAX]].into(),
    ] {
        let mut text = Vec::new();
        csv::write(&mut text, &array).unwrap();
        assert_same(text.escape_ascii(), &csv::read(text.as_slice()).unwrap(), &array);
    }
    assert_eq!(
        csv::write(Vec::new(), &Array3::<f32>::zeros((1, 1, 1))).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn classes_become_one_hot_rows_in_sorted_order() {
    let pack = |text: &str, labels: &Labels| csv::read_dataset(text.as_bytes(), labels);
    let data = pack("x,kind,y\n1,dog ,2\n3,cat,4\n5,dog,6\n", &Labels::one_hot("kind")).unwrap();
    assert_eq!(data.label_names(), ["cat", "dog"]);
    assert_same(
        "features",
        data.features().unwrap(),
        &array![[1.0_f32, 2.0], [3.0, 4.0], [5.0, 6.0]],
    );
    assert_same("labels", data.labels().unwrap(), &array![[0.0_f32, 1.0], [1.0, 0.0], [0.0, 1.0]]);

    assert_eq!(
        pack("1,10\n2,2\n3,2.0\n", &Labels::one_hot("-1")).unwrap().label_names(),
        ["2", "10"]
    );
    let fixed = Labels::one_hot("1").with_classes(["b", "a", "unused"]);
    assert_same(
        "fixed",
        pack("1,a\n", &fixed).unwrap().labels().unwrap(),
        &array![[0.0_f32, 1.0, 0.0]],
    );
    assert_eq!(pack("1,a\n2,c\n", &fixed).unwrap_err().place().to_string(), "line 2, column 2");
    assert!(pack("1,a\n", &Labels::targets(["1"])).unwrap_err().message().contains("--one-hot"));
    assert_same(
        "targets",
        pack("1,2,3\n", &Labels::targets(["0-1"])).unwrap().labels().unwrap(),
        &array![[1.0_f32, 2.0]],
    );
}

#[test]
fn classes_that_look_alike_are_pointed_out() {
    for (twin, is_alike) in
        [("Caf\u{e9}", true), ("caf\u{e9}.", true), ("cafe\u{301}", true), ("tea", false)]
    {
        let text = format!("x,class\n1,caf\u{e9}\n2,{twin}\n");
        let data = csv::read_dataset(text.as_bytes(), &Labels::one_hot("class")).unwrap();
        assert_eq!(
            (data.label_names().len(), data.warnings().len()),
            (2, usize::from(is_alike)),
            "{twin}"
        );
    }
}
