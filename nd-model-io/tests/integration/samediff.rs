//! SameDiff files.

use nd_model_io::samediff::{SameDiff, VariableKind};
use nd_model_io::{ArrayView, DType, ErrorKind, Release};
use nd_testkit::{assert_same, fixture, fixtures};

fn sorted<'a>(named: impl Iterator<Item = (&'a str, ArrayView<'a>)>) -> Vec<&'a str> {
    let mut names: Vec<_> = named.map(|(name, _)| name).collect();
    names.sort_unstable();
    names
}

#[test]
fn every_type_and_layout_has_the_values_that_dl4j_saved() {
    for fixture in
        fixtures("samediff").into_iter().filter(|fixture| fixture.release > Release::Beta3)
    {
        let saved = SameDiff::load(&fixture.path).unwrap();
        let weights = fixture.tensors();
        let state = fixture.part("updater");
        let names = |named: &'_ [(String, nd_model_io::Array)]| {
            sorted(named.iter().map(|(name, array)| (name.as_str(), array.view()))).join(" ")
        };
        assert_eq!(sorted(saved.arrays()).join(" "), names(&weights), "{fixture}");
        assert_eq!(sorted(saved.updater_params()).join(" "), names(&state), "{fixture}");
        for (name, expected) in [weights, state, fixture.part("items")].concat() {
            assert_same(format!("{fixture} {name}"), saved.array(&name).unwrap(), &expected);
        }
        let types: Vec<_> =
            saved.graph().operations().iter().map(|operation| operation.type_name()).collect();
        assert_eq!(serde_json::json!(types), fixture.report["operations"], "{fixture}");
        assert!(saved.graph().written_by().contains(fixture.release), "{fixture}");
    }
}

#[test]
fn the_graph_is_described() {
    for release in [Release::Beta7, Release::M2_1] {
        let saved = SameDiff::load(fixture(release, "samediff/adam.fb").path).unwrap();
        let graph = saved.graph();
        let input = graph.variable("in").unwrap();
        assert_eq!((input.kind(), input.dtype()), (VariableKind::Placeholder, Some(DType::F32)));
        assert_eq!(input.shape(), Some(&[None, Some(3)][..]));
        assert_eq!(graph.operations()[0].inputs(), ["in", "w"]);
        assert_eq!(graph.operations()[1].outputs(), ["out"]);
        assert_eq!(
            graph.operations()[0].arguments().to_string(),
            "integers [0, 0, 0], floats [1.0, 0.0]"
        );
        assert_eq!(graph.operations()[0].property("transposeA").unwrap().to_string(), "false");
        assert_eq!(graph.outputs().unwrap(), ["out"]);
        let training = graph.training().unwrap();
        assert_eq!((training.updater(), training.iteration()), (Some("Adam"), Some(3)));
        assert_eq!(graph.parameter_count(), 8);

        let saved = SameDiff::load(fixture(release, "samediff/strings.fb").path).unwrap();
        let words = saved.graph().variable("words").unwrap().strings().unwrap();
        assert_eq!(words, ["cat", "", "two dogs"].map(str::as_bytes));
    }
}

#[test]
fn the_old_layout_is_refused_by_name() {
    let error = SameDiff::load(fixture(Release::Beta3, "samediff/old-layout.fb").path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("1.0.0-beta3"), "{error}");
}
