//! The named parameters, and the named parts of the updater's state.

use nd_core::Order;
use nd_model_io::ndarray::array;
use nd_model_io::{Array, ArrayView, Model, Release};
use nd_testkit::{Fixture, assert_same};

use crate::{all_models, model, reworded};

/// Releases before 1.0.0-M2 show a vector as one row.
fn assert_all_same(
    fixture: &Fixture,
    mut tensors: Vec<(&str, ArrayView<'_>)>,
    mut expected: Vec<(String, Array)>,
) {
    tensors.sort_by_key(|(name, _)| *name);
    expected.sort_by_key(|(name, _)| name.clone());
    let names: Vec<_> = tensors.iter().map(|(name, _)| *name).collect();
    let expected_names: Vec<_> = expected.iter().map(|(name, _)| name).collect();
    assert_eq!(names, expected_names, "{fixture}");

    for ((name, tensor), (_, mut expected)) in tensors.into_iter().zip(expected) {
        if tensor.rank() < 2 && expected.shape() == [1, tensor.len()] {
            expected = expected.reshape(tensor.shape(), Order::C).unwrap();
        }
        assert_same(format!("{fixture} {name}"), &tensor, &expected);
    }
}

#[test]
fn every_model_splits_as_its_param_table() {
    for fixture in all_models() {
        let model = Model::load(&fixture.path).unwrap_or_else(|error| panic!("{error}"));
        assert_all_same(&fixture, model.params().collect(), fixture.tensors());
        assert_eq!(model.warnings(), [], "{fixture}");
        assert!(model.configuration().layers().all(|layer| !layer.is_user_defined()), "{fixture}");

        let packed = Model::from_params(
            model.configuration().clone(),
            fixture.tensors().iter().map(|(name, array)| (name, array)),
        )
        .unwrap();
        assert_same(&fixture, packed.coefficients(), model.coefficients());
    }
}

#[test]
fn the_state_of_every_updater_splits_as_dl4j_holds_it() {
    for fixture in all_models().iter().filter(|fixture| fixture.report["trained"] == true) {
        let model = Model::load(&fixture.path).unwrap();
        let parts = model.updater_params().unwrap_or_else(|error| panic!("{error}"));
        assert_all_same(
            fixture,
            parts.iter().map(|(name, array)| (name.as_str(), array.view())).collect(),
            fixture.part("updater"),
        );

        let mut rebuilt = model.clone();
        rebuilt.remove_updater();
        rebuilt.set_updater_params(parts.iter().map(|(name, array)| (name, array))).unwrap();
        assert_eq!(rebuilt.updater_state().unwrap(), model.updater_state().unwrap(), "{fixture}");
    }
}

#[test]
fn a_parameter_is_a_view_into_the_flat_vector() {
    let mut model = model(Release::M2_1, "layers/dense.zip");
    model.param_mut("1_W").unwrap().into_typed::<f32>().unwrap()[[2, 1]] = 9.0;
    assert_eq!(model.coefficients().typed::<f32>().unwrap()[15 + 5], 9.0);
    assert!(model.param("1_X").unwrap_err().message().contains("0_W"));
}

#[test]
fn every_name_and_shape_is_checked_before_anything_changes() {
    let mut model = model(Release::M2_1, "layers/dense.zip");
    let before = model.clone();
    let two = array![1.0_f32, 2.0];
    let three = array![1.0_f32, 2.0, 3.0];

    let error = model.set_params([("0_b", &three), ("1_b", &three), ("2_b", &two)]).unwrap_err();
    assert_eq!(
        error.message(),
        "1_b should have the shape [2], not [3], the model has no 2_b; it has 0_W, 0_b, 1_W, 1_b"
    );
    assert_eq!(model.coefficients(), before.coefficients());

    model.set_params([("1_b", &two)]).unwrap();
    assert_same("the bias", model.param("1_b").unwrap(), &two);

    let error = Model::from_params(model.configuration().clone(), [("1_b", &two)]).unwrap_err();
    assert!(error.message().starts_with("0_W is missing"), "{error}");
}

#[test]
fn a_user_defined_layer_is_one_flat_tensor_among_the_named_ones() {
    let original = model(Release::M2_1, "layers/batch-norm.zip");
    let class = "org.deeplearning4j.nn.conf.layers.BatchNormalization";
    let zip = reworded(Release::M2_1, "layers/batch-norm.zip", class, "my.DenseLayer");
    let custom = Model::from_bytes(&zip).unwrap();

    let shapes: Vec<_> =
        custom.params().map(|(name, array)| format!("{name}{:?}", array.shape())).collect();
    assert_eq!(shapes, ["0_W[4, 3]", "0_b[3]", "1_params[12]", "2_W[3, 2]", "2_b[2]"]);
    assert_same("a later layer", custom.param("2_W").unwrap(), original.param("2_W").unwrap());
    assert!(custom.configuration().layers().nth(1).unwrap().is_user_defined());

    let bare = custom.configuration().json().parse().unwrap();
    assert_same(
        "packed again",
        Model::from_params(bare, custom.params()).unwrap().coefficients(),
        original.coefficients(),
    );
}
