//! Pictures as inputs, and as training data.

use nd_files::nd_serde::picture::{self, PictureOptions};
use nd_files::nd_serde::{dataset, folder::Folder};
use nd_files::{Array, Order, Release};
use nd_testkit::fixture;

use crate::Sandbox;

/// The fixture's pixels are the file's, whatever its name.
fn put(sandbox: &Sandbox, picture: &str, name: &str) {
    sandbox.write(name, fixture(Release::LATEST, &format!("pictures/{picture}")).bytes());
}

fn with_classes() -> Sandbox {
    let sandbox = Sandbox::with(&["picture-models/pooling.zip", "pictures/rgb.png"]);
    put(&sandbox, "rgb.png", "pets/cat/9.PNG");
    put(&sandbox, "rgb.jpeg", "pets/cat/10.png");
    put(&sandbox, "fax.tiff", "pets/Dog/scan");
    put(&sandbox, "orientation-7.png", "pets/10/a.jpg");
    put(&sandbox, "palette-4.gif", "pets/2/a.gif");
    sandbox
}

fn row(array: &nd_files::ArrayView<'_>, index: usize) -> Array {
    array.view().slice_axis(0, index..index + 1).unwrap().pack(Order::C).unwrap()
}

#[test]
fn labelled_pictures_are_packed_with_their_classes_in_datavecs_order() {
    let sandbox = with_classes();
    let classes = sandbox.ok("dataset pack pets pets.bin --image-size 4x5");
    assert_eq!(classes, "0\t10\n1\t2\n2\tDog\n3\tcat\n");

    let data = dataset::load(sandbox.path("pets.bin")).unwrap();
    assert_eq!(data.label_names(), ["10", "2", "Dog", "cat"]);
    let labels = data.labels().unwrap().typed::<f32>().unwrap();
    let hot: Vec<_> = labels
        .iter()
        .enumerate()
        .filter(|(_, label)| **label == 1.0)
        .map(|(at, _)| at % 4)
        .collect();
    assert_eq!(hot, [1, 0, 2, 3, 3]);

    let options = PictureOptions::new().with_size(4, 5);
    let expected = picture::load_with(sandbox.path("rgb.png"), &options).unwrap();
    assert_eq!(row(&data.features().unwrap(), 3), expected);
}

#[test]
fn shuffled_batches_of_pictures_are_those_of_the_whole() {
    let sandbox = with_classes();
    let pack = "dataset pack pets --image-size 3 --channels 1 --channels-last";
    sandbox.ok(&format!("{pack} whole.bin"));
    sandbox.ok(&format!("{pack} shuffled.bin --shuffle 7"));
    sandbox.ok(&format!("{pack} batches --shuffle 7 --batch-size 2"));

    let expected = dataset::load(sandbox.path("whole.bin")).unwrap().shuffled(7).unwrap();
    assert_eq!(expected.features().unwrap().shape(), [5, 3, 3, 1]);
    dataset::save(sandbox.path("expected.bin"), &expected).unwrap();
    sandbox.ok("diff expected.bin shuffled.bin");

    sandbox.ok("convert batches joined.bin");
    sandbox.ok("diff expected.bin joined.bin");
    assert_eq!(Folder::open(sandbox.path("batches")).unwrap().len(), 3);
}

#[test]
fn files_that_are_no_pictures_get_one_warning() {
    let sandbox = with_classes();
    sandbox.write("pets/.DS_Store", [0, 0, 0, 1]);
    sandbox.write("pets/cat/._9.PNG", [0, 5, 0x16, 7]);
    sandbox.write("pets/labels.csv", "file,class\n1,2\n");
    sandbox.write("pets/cat/empty.png", "");

    let (_, warnings) = sandbox.run("dataset pack pets pets.bin --image-size 4", 0);
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert!(warnings.contains("2 files") && warnings.contains("labels.csv"), "{warnings}");
    assert_eq!(dataset::load(sandbox.path("pets.bin")).unwrap().len(), 5);
}

#[test]
fn what_cannot_be_packed_is_named_and_leaves_nothing() {
    let sandbox = with_classes();
    let refusal = |arguments: &str, status| {
        let (_, error) = sandbox.run(&format!("dataset pack {arguments}"), status);
        assert!(!sandbox.path("out").exists(), "{arguments}");
        error
    };

    let error = refusal("pets out", 3);
    assert!(["10x6", "6x10", "--image-size"].iter().all(|word| error.contains(word)), "{error}");
    assert!(refusal("pets/cat out", 2).contains("a subfolder for each class"));
    assert!(refusal("pets out --label-column 0", 2).contains("no columns"));
    assert!(refusal("pets out --classes cat,Dog,2", 1).contains("\"10\""));
    assert!(refusal("pets pooling.zip out", 1).contains("pooling.zip"));

    sandbox.write("pets/cat/cut.png", &sandbox.read("rgb.png")[..100]);
    assert!(refusal("pets out --image-size 4", 1).contains("cut.png"));
    assert!(refusal("pets out --image-size 4 --batch-size 2", 1).contains("cut.png"));
    put(&sandbox, "rgb.png", "pets/loose.png");
    assert!(refusal("pets out --image-size 4", 1).contains("loose.png"));
}

#[cfg(feature = "predict")]
mod predicting {
    use std::fs::File;

    use nd_files::nd_serde::npy;

    use super::*;

    #[test]
    fn a_picture_gets_the_size_the_layout_and_the_normalizer_of_the_model() {
        let sandbox = with_classes();
        let (_, warning) = sandbox.run("predict pooling.zip rgb.png -o out.npy", 0);
        assert!(warning.contains("8x12 to 9x13") && warning.contains("--image-size"), "{warning}");

        let expected = fixture(Release::LATEST, "picture-models/pooling.zip").part("computed");
        let output = npy::load(sandbox.path("out.npy")).unwrap();
        nd_testkit::assert_close("the output", &output, &expected[0].1, 1e-5);

        let (row, warning) = sandbox.run("predict pooling.zip rgb.png --image-size 8x12", 0);
        assert_eq!(warning, "");
        assert_ne!(sandbox.ok("predict pooling.zip rgb.png --rgb"), row);
    }

    #[test]
    fn a_folder_a_list_and_a_pipe_give_the_same_rows() {
        let sandbox = with_classes();
        let alone = |name: &str| sandbox.ok(&format!("predict pooling.zip pets/cat/{name}"));
        let rows = alone("9.PNG") + &alone("10.png");
        assert_eq!(sandbox.ok("predict pooling.zip pets/cat --batch-size 1"), rows);
        assert_eq!(
            sandbox.ok("predict pooling.zip pets/cat/9.PNG pets/cat/10.png --batch-size 1"),
            rows
        );

        let picture = File::open(sandbox.path("rgb.png")).unwrap();
        let piped = sandbox.command("predict pooling.zip -").stdin(picture).output().unwrap();
        assert_eq!(String::from_utf8(piped.stdout).unwrap(), alone("9.PNG"));
    }

    #[test]
    fn subfolders_are_the_true_classes_of_an_evaluation() {
        let sandbox = Sandbox::with(&["picture-models/pooling.zip"]);
        for name in ["test/9/a.png", "test/9/b.png", "test/10/a.png"] {
            put(&sandbox, "rgb.png", name);
        }
        let answer = fixture(Release::LATEST, "picture-models/pooling.zip").part("computed");
        let answer = answer[0].1.typed::<f32>().unwrap();
        let says_second = answer[[0, 1]] > answer[[0, 0]];

        let confusion = if says_second { [[0, 1], [0, 2]] } else { [[1, 0], [2, 0]] };
        for data in ["test", "test/9 test/10"] {
            let scores = sandbox.json(&format!("evaluate pooling.zip {data}"));
            assert_eq!(scores["outputs"][0]["confusion"], serde_json::json!(confusion));
        }
        put(&sandbox, "rgb.png", "ones/1/a.png");
        let scores = sandbox.json("evaluate pooling.zip ones");
        assert_eq!(scores["outputs"][0]["accuracy"], f64::from(u8::from(says_second)));
        assert!(sandbox.ok("predict pooling.zip test --top 1").starts_with("test/9/a.png"));
    }

    #[test]
    fn a_model_of_rows_takes_a_picture_row_by_row() {
        let sandbox = Sandbox::with(&["layers/convolution-flat-input.zip", "pictures/rgb.png"]);
        let options = PictureOptions::new().with_size(4, 5).with_channels(1);
        let pixels = picture::load_with(sandbox.path("rgb.png"), &options).unwrap();
        npy::save(sandbox.path("row.npy"), &pixels.reshape(&[1, 20], Order::C).unwrap()).unwrap();

        let answer = |input| sandbox.run(&format!("predict convolution-flat-input.zip {input}"), 0);
        assert_eq!(answer("rgb.png"), answer("row.npy"));
    }

    #[test]
    fn a_picture_that_does_not_fit_gets_both_shapes() {
        let models = ["layers/dense.zip", "layers/lstm.zip", "picture-models/pooling.zip"];
        let sandbox = Sandbox::with(&[&models[..], &["pictures/rgb.png"]].concat());
        let error = |arguments| sandbox.run(&format!("predict {arguments}"), 1).1;

        assert!(error("dense.zip rgb.png").contains("6, 10]"));
        assert!(error("lstm.zip rgb.png").contains("no pictures"));
        assert!(error("pooling.zip rgb.png --image-size 20").contains("[1, 20, 20, 3]"));
    }

    #[test]
    fn black_ink_on_a_transparent_ground_gets_a_warning() {
        let sandbox = Sandbox::with(&["layers/convolution-flat-input.zip"]);
        sandbox.write("ink.png", include_bytes!("ink.png"));
        let (_, warning) = sandbox.run("predict convolution-flat-input.zip ink.png", 0);
        assert!(warning.contains("ink.png: this picture is drawn only in its alpha"), "{warning}");
    }

    #[test]
    fn a_folder_without_pictures_says_so() {
        let sandbox = Sandbox::with(&["picture-models/pooling.zip"]);
        sandbox.write("photos/a.png", "RIFF\0\0\0\0WEBP");
        assert!(sandbox.run("predict pooling.zip photos", 1).1.contains("no PNG, JPEG"));
        assert!(sandbox.run("predict pooling.zip photos/a.png", 1).1.contains("only PNG, JPEG"));
    }

    #[test]
    fn sixteen_bits_get_a_warning() {
        let sandbox = Sandbox::with(&["layers/convolution-flat-input.zip", "pictures/rgb-16.png"]);
        let (_, warning) =
            sandbox.run("predict convolution-flat-input.zip rgb-16.png rgb-16.png", 0);
        assert_eq!(warning.matches("65535").count(), 1, "{warning}");
    }
}
