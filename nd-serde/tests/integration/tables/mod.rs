//! Reading delimited text: what is a record, what a cell is worth, and what is said of both.

mod classes;
mod properties;

use std::fmt::Write;
use std::sync::mpsc;

use nd_core::{DType, Error, Hint, ReadOptions, Setting};
use nd_serde::csv::{self, ColumnType, DecimalMark, Header, Labels, TableOptions, TableSummary};
use nd_serde::ndarray::{Array2, Array3, Axis, array};
use nd_serde::{Array, ErrorKind};
use nd_testkit::assert_same;

fn options() -> TableOptions {
    TableOptions::new()
}

fn columns(names: &str) -> TableOptions {
    options().with_columns(names.split(','))
}

fn points_to(hints: &[Hint], setting: Setting) -> bool {
    hints.iter().any(|hint| hint.setting() == setting)
}

#[track_caller]
fn refusal(text: &str, options: &TableOptions) -> Error {
    csv::read_with(text.as_bytes(), options).expect_err(text)
}

fn summary(text: &str, options: TableOptions) -> TableSummary {
    let (sender, receiver) = mpsc::channel();
    read(text, &options.with_observer(move |summary| sender.send(summary.clone()).unwrap()));
    let [summary] = receiver.try_iter().collect::<Vec<_>>().try_into().unwrap();
    summary
}

/// The warnings of packing a table whose last column is the target.
fn warnings(text: &str, options: &TableOptions) -> Vec<String> {
    let data = csv::read_dataset_with(text.as_bytes(), &Labels::targets(["-1"]), options).unwrap();
    data.warnings().iter().map(ToString::to_string).collect()
}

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
        ("a footer that happens to fit", "1.5 -2 3000\n4 0.25 6\n# epoch 5\n"),
        ("comments", "a,b,c\n# one, two, three\n1.5,-2,3000\n#note\n# a,\"b\n# c,,\n4,0.25,6\n"),
        ("a header that starts with #", "#,b,c\n1.5,-2,3000\n4,0.25,6\n"),
        ("a last column without a name", "a,b,\n1.5,-2,3000\n4,0.25,6\n"),
        ("a sentence for a title", "Exported today, by hand\n1.5,-2,3000\n4,0.25,6\n"),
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
    let cases = [
        (
            "1\t2,345\n",
            "line 1, column 2",
            Setting::Decimal,
            options().with_decimal(DecimalMark::Comma),
            array![[1.0, 2.345]],
        ),
        (
            "x\n1,5\n2,5\n",
            "line 2",
            Setting::Delimiter,
            options().with_decimal(DecimalMark::Comma),
            array![[1.5], [2.5]],
        ),
        (
            "1,2\n\n3,\n",
            "line 3, column 2",
            Setting::Missing,
            options().with_missing(0.0),
            array![[1.0, 2.0], [3.0, 0.0]],
        ),
        (
            "1,2\n#N/A,4\n",
            "line 2, column 1",
            Setting::Missing,
            options().with_missing(0.0),
            array![[1.0, 2.0], [0.0, 4.0]],
        ),
        (
            "a,b\r\n1,x\r\n2,y\r\n",
            "line 2, column 2",
            Setting::Columns,
            options().with_columns(["A"]),
            array![[1.0], [2.0]],
        ),
        (
            "id,2019\n1,2\n",
            "line 1, column 1",
            Setting::Header,
            options().with_header(Header::Present),
            array![[1.0, 2.0]],
        ),
        (
            "2024\n1,2\n3,4\n",
            "line 1",
            Setting::SkipRows,
            options().with_skip_rows(1),
            array![[1.0, 2.0], [3.0, 4.0]],
        ),
    ];
    for (text, place, option, settled, expected) in cases {
        let error = csv::read(text.as_bytes()).unwrap_err();
        assert!(
            error.place().to_string() == place && points_to(error.hints(), option),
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
    assert!(points_to(csv::read(&latin[..]).unwrap_err().hints(), Setting::Encoding));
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
fn a_line_of_the_tables_width_is_a_record() {
    let filled = |options: TableOptions| options.with_missing(0.0);
    let header = || options().with_header(Header::Present);
    let cases = [
        ("id;a;b;label\nA1;;;x\nA2;4;5;y\n", filled(columns("a,b")), array![[0., 0.], [4., 5.]]),
        ("A1,,\nA2,4,5\n", filled(columns("1,2")), array![[0., 0.], [4., 5.]]),
        ("id,a,b\nA1,NA,\nA2,4,5\n", filled(columns("a,b")), array![[0., 0.], [4., 5.]]),
        ("id,a,b\nA1,,\n2,4,5\n", filled(columns("a,b")), array![[0., 0.], [4., 5.]]),
        ("id,a\n1,2\n# 2,4\n3,6\n", columns("a"), array![[2.], [4.], [6.]]),
        ("id,a\n# 1,2\n2,4\n", columns("a"), array![[2.], [4.]]),
        ("id,a\n1,2\n# 2,\n", filled(columns("a")), array![[2.], [0.]]),
        ("id,a\n# 1,2\n#note\n2,4\n", columns("a"), array![[2.], [4.]]),
        ("# 1,2\nB,4\n", columns("1"), array![[2.], [4.]]),
        ("the 1 2\n# 3 4\n", columns("1,2"), array![[1., 2.], [3., 4.]]),
        ("# of rooms,price\n1,2\n3,4\n", header(), array![[1., 2.], [3., 4.]]),
        ("# notes\n# a b\n1 2\n3 4\n", header().with_columns(["b"]), array![[2.], [4.]]),
        ("# a,b\n1 2\n3 4\n", header().with_columns(["b"]), array![[2.], [4.]]),
        ("# x,y\na,b\n1,2\n", header().with_columns(["b"]), array![[2.]]),
        (
            "a,b\n,\n1,2\n,\n\n,\n3,4\n,\n",
            filled(options()),
            array![[1., 2.], [0., 0.], [0., 0.], [3., 4.]],
        ),
        ("\t1\t2\n3\t4\t\nZ\t5\t6\n", filled(columns("1")), array![[1.], [4.], [5.]]),
        ("1\t2\n\t\n3\t4\n", filled(options()), array![[1., 2.], [0., 0.], [3., 4.]]),
        ("a\n1\n\"\"\n2\n", filled(options()), array![[1.], [0.], [2.]]),
        ("1,\n2,\n3,4\n", filled(options()), array![[1., 0.], [2., 0.], [3., 4.]]),
        ("\"a\" \"b\"\n\"7\" 1 2\n\"9\" 3 4\n", columns("a,b"), array![[1., 2.], [3., 4.]]),
        ("a\tb\nx\t1\t2\ny\t3\t4\n", header().with_columns(["b"]), array![[2.], [4.]]),
    ];
    for (text, options, expected) in cases {
        assert_same(text, &read(text, &options), &expected);
    }
}

#[test]
fn what_could_be_either_is_asked_whichever_columns_are_chosen() {
    let cases = [
        ("id;a;b;label\nA1;;;x\nA2;4;5;y\n", "1,2", Setting::Missing),
        ("id,a\nA1,n.a.\nA2,4\n", "1", Setting::MissingMarkers),
        ("id,2021,2022\nx,1,2\ny,3,4\n", "1,2", Setting::Header),
        ("2020,2015\n1.5,2\n", "0", Setting::Header),
        ("total,7\n1,2\n3,4\n", "1", Setting::Header),
        ("0,1,2\n0.5,0.25,1.0\n", "0", Setting::Header),
        (",0,1\n0,5,7\n1,6,9\n", "1,2", Setting::Header),
        ("a;b\n1.234;5\n2.500;6\n980;7\n", "a", Setting::Decimal),
        ("a\tb\n2.500\t6\n980\t7\n", "a", Setting::Decimal),
        ("a;b;c\n1.234;1.5;2,5\n", "a", Setting::Decimal),
        ("a,b\n1,2\nTotal,1\n", "a", Setting::SkipFooter),
        ("a,b\n1,2\n2 rows\n", "a", Setting::SkipFooter),
    ];
    for (text, chosen, setting) in cases {
        let error = refusal(text, &columns(chosen));
        assert!(points_to(error.hints(), setting), "{text:?}: {error}");
    }
}

#[test]
fn a_header_of_another_width_is_an_error() {
    for header in [Header::Detect, Header::Present] {
        let error = refusal("a,b,c\n1,234,5,6\n2,345,7,8\n", &options().with_header(header));
        assert_eq!(error.message(), "this row has 3 names, but the rows below it have 4 cells");
        refusal("a,b,c\n1,2\n3,4\n", &options().with_header(header));
        refusal("x\n1,5\n2,5\n", &options().with_header(header));
    }
}

#[test]
fn every_column_of_numbers_has_a_say_in_the_decimal_mark() {
    let cases = [
        ("id;umsatz;quote\n1;1.234;5,5\n2;2.500;6,1\n", "umsatz", array![[1234.], [2500.]]),
        ("a\tb\n1,234\t5.5\n", "a", array![[1234.]]),
        ("version;price\n1.2;5,5\n", "price", array![[5.5]]),
        ("note,a\n\"1,5\",1.234\nx,2\ny,3\n", "a", array![[1.234], [2.], [3.]]),
        ("a;b\n1.234;5\n", "b", array![[5.]]),
    ];
    for (text, chosen, expected) in cases {
        assert_same(text, &read(text, &columns(chosen)), &expected);
    }
}

#[test]
fn footers_columns_and_markers_can_be_named() {
    let text = "id,a,b\nx,1,n.a.\ny,-999.0,4\n\nTotal: 2 \"rows\n\n";
    let options = options()
        .with_skip_footer(1)
        .with_excluded_columns(["id"])
        .with_missing_markers(["N.A.", "-999"]);
    assert!(points_to(refusal(text, &options).hints(), Setting::Missing));

    let options = options.with_missing(0.0);
    let expected = array![[1., 0.], [0., 4.]];
    assert_same("one line", &read(text, &options), &expected);
    assert_same("two lines", &read(text, &options.clone().with_skip_footer(2)), &expected);
    refusal(text, &options.clone().with_skip_footer(u64::MAX));
    assert_eq!(refusal(text, &options.with_excluded_columns(["0-2"])).kind(), ErrorKind::Argument);
}

#[test]
fn the_summary_accounts_for_every_line_and_column() {
    let text =
        "Pets\n\nname;age;weight;tame;\n\"Rex\nII\";1.000;10,5;true\n# note\nTom;NA;4;false\n;;;\n";
    let summary = summary(text, columns("weight"));
    assert_eq!(
        summary.to_string(),
        "read 2 rows of 4 columns, delimiter semicolon, decimal comma, header on line 3, 4 lines passed over (1-2, 6, 8)"
    );

    let columns = summary.columns().iter();
    let columns: Vec<_> = columns
        .map(|column| (column.name().unwrap(), column.column_type(), column.missing()))
        .collect();
    let expected = [
        ("name", ColumnType::Text, 0),
        ("age", ColumnType::Integer, 1),
        ("weight", ColumnType::Float, 0),
        ("tame", ColumnType::Bool, 0),
    ];
    assert_eq!(columns, expected);
}

#[test]
fn what_is_likely_a_mistake_gets_one_warning() {
    let half = options().with_read_options(ReadOptions::new().with_dtype(DType::F16));
    let cases = [
        ("a,b,label\n1,2,3\n", columns("a,b,label"), "the label is a feature too"),
        (
            "id,a\n16777217,1\n16777219.0,2\n16777218,3\n",
            options(),
            "16777217 and rounds it (2 such",
        ),
        ("a,b\n1,1e39\n", options(), "float32 cannot hold 1e39"),
        ("a,b\n2049,65504\n", half, "2049 and rounds it (1 such"),
        (",a,b\n0,1,2\n1,3,4\n", options(), "has no name"),
        ("\"a\" \"b\"\n\"1\" 1 2\n", options(), "has no name"),
        ("a,b\ncm,kg\n1,2\n", options(), "a part of the header"),
        ("# 2021,2022\n1,2\n", options(), "though it fits"),
        ("0,1,2\n5,3,9\n", options(), "may be a header"),
        ("id,a,b\nx,1,2\nTotal,1,2\n", columns("a"), "may sum up"),
    ];
    for (text, options, expected) in cases {
        let warnings = warnings(text, &options);
        assert!(
            matches!(&warnings[..], [only] if only.contains(expected)),
            "{text:?}: {warnings:?}"
        );
    }

    for text in
        ["a,b\n0.1,16777216\n", "0,1,2\n3,4,5\n", "1,2,3\n7,4,9\n", "2001,2002\n2003,2004\n"]
    {
        assert_eq!(warnings(text, &options()), [""; 0], "{text:?}");
    }
    assert_same("advice is no error", &read(",a\n0,5\n", &options()), &array![[0., 5.]]);
}

#[test]
fn a_wide_table_is_read_by_name_and_its_messages_stay_short() {
    let names: Vec<_> = (0..10_000).map(|column| format!("c{column}")).collect();
    let values: Vec<_> = (0..names.len()).map(|column| column.to_string()).collect();
    let text = format!("{}\n{}\n", names.join(","), values.join(","));

    let backwards = options().with_columns(names.iter().rev().map(|name| name.to_uppercase()));
    let expected = Array2::from_shape_fn((1, names.len()), |(_, column)| (9999 - column) as f64);
    assert_same("wide", &read(&text, &backwards), &expected);
    assert!(refusal(&text, &columns("absent")).message().len() < 300);
}

#[test]
fn a_table_that_is_read_on_threads_keeps_its_order_and_its_line_numbers() {
    const ROWS: usize = 30_000;
    let row = |number: usize| match number % 1000 {
        // A line end within quotes must not end the row, wherever the text is cut.
        7 => format!("{number},\"two\nlines\",-0.5\r\n"),
        8 => format!("\n{number},,\"-0.5\"\n"),
        _ => format!("{number},a note,-0.5\n"),
    };
    let text = format!("a,note,b\n{}", (0..ROWS).map(row).collect::<String>());
    let expected = Array2::from_shape_fn((ROWS, 2), |(row, column)| [row as f64, -0.5][column]);
    assert_same("the table", &read(&text, &columns("a,b")), &expected);

    let error = refusal(&format!("{text}1,a note,x\n2,a note,3\n"), &columns("a,b"));
    let line = text.lines().count() + 1;
    assert!(error.to_string().contains(&format!("line {line}")), "{error}");
}
