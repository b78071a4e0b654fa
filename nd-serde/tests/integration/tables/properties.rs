//! What holds for any table.

use proptest::prelude::*;

use super::*;

/// A record's first cell, which may look like the start of something else.
fn any_id() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["A1", "# 2", "#3", "#", "7", "Results", "", "NA", "\"x\ny\"", "id"][..])
}

/// Lines that cannot be records.
fn any_noise() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "", "", "\n", "  \n", "# a note\n", "#note\n", "#\n"][..])
}

fn any_number() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["7", "980", "1.234", "2.500", "1,234", "5,5", "0.25", "1.234,5"][..])
}

proptest! {
    #[test]
    fn rows_in_equal_rows_out(
        delimiter in prop::sample::select(&[",", ";", "\t", "|"][..]),
        title in prop::sample::select(&["", "Results\n", "Results\n\n", "# made by hand\n"][..]),
        records in prop::collection::vec(
            (any_noise(), any_id(), prop::array::uniform2(prop::option::of(-99..99_i32))),
            1..12,
        ),
    ) {
        let mut text = format!("{title}id,a,b\n");
        let mut expected = Vec::new();
        for (noise, id, cells) in &records {
            let [a, b] = cells.map(|cell| cell.map(|value| value.to_string()).unwrap_or_default());
            writeln!(text, "{noise}{id},{a},{b}").unwrap();
            expected.push(cells.map(|cell| cell.map_or(0.5, f64::from)));
        }
        // A whole record, so that the columns are known to hold numbers.
        text += "Z,1,2\n";
        expected.push([1.0, 2.0]);
        // Bare delimiters count only between records.
        let is_bare = |(_, id, cells): &&(_, &str, [_; 2])| id.is_empty() && *cells == [None, None];
        expected.drain(..records.iter().take_while(is_bare).count());

        let text = text.replace(',', delimiter);
        let options = columns("a,b").with_missing(0.5);
        assert_same(&text, &read(&text, &options), &Array2::from(expected));
    }

    #[test]
    fn a_value_never_depends_on_the_chosen_columns(
        delimiter in prop::sample::select(&[",", ";", "\t"][..]),
        rows in prop::collection::vec(prop::array::uniform3(any_number()), 1..4),
    ) {
        let mut text = ["a", "b", "c"].join(delimiter);
        for row in rows {
            text += "\n";
            text += &row.map(|cell| format!("\"{cell}\"")).join(delimiter);
        }

        let readings_of_a: Vec<_> = ["a", "a,b", "a,c", "a,b,c"]
            .into_iter()
            .filter_map(|chosen| csv::read_with(text.as_bytes(), &columns(chosen)).ok())
            .map(|array| array.typed::<f64>().unwrap().index_axis(Axis(1), 0).to_owned())
            .collect();
        prop_assert!(readings_of_a.windows(2).all(|pair| pair[0] == pair[1]), "{text}");
    }
}
