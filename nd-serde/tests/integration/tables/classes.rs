//! A column of classes as one-hot labels.

use super::*;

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
    assert!(points_to(
        pack("1,a\n", &Labels::targets(["1"])).unwrap_err().hints(),
        Setting::OneHot
    ));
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

#[test]
fn a_gap_in_numeric_classes_is_pointed_out() {
    let warning_count = |text: &str, labels: &Labels| {
        csv::read_dataset(text.as_bytes(), labels).unwrap().warnings().len()
    };
    let collected = Labels::one_hot("y");
    assert_eq!(warning_count("x,y\n5,0\n6,3.0\n7,1\n", &collected), 1);
    assert_eq!(warning_count("x,y\n5,1\n6,3\n7,2\n", &collected), 0);
    assert_eq!(warning_count("x,y\n5,-1\n6,1\n", &collected), 0);
    assert_eq!(warning_count("x,y\n5,0\n6,3\n", &collected.with_classes(["0", "3"])), 0);
}
