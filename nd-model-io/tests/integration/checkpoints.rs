use std::fs;
use std::time::{Duration, SystemTime};

use nd_model_io::Release;
use nd_model_io::checkpoint::{Checkpoint, Checkpoints, Retention};

use crate::model;

fn numbers(folder: &Checkpoints) -> Vec<u32> {
    folder.list().map(Checkpoint::number).collect()
}

#[test]
fn retention_deletes_zips_and_keeps_their_lines() {
    let (parent, model) = (tempfile::tempdir().unwrap(), model(Release::M2_1, "models/adam.zip"));
    let path = parent.path().join("checkpoints");
    for step in 0..7 {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(step);
        Checkpoints::open(&path)
            .unwrap()
            .save(&model, time, Retention::last(2).and_every(3))
            .unwrap();
    }
    assert_eq!(numbers(&Checkpoints::open(&path).unwrap()), [2, 5, 6]);
    let index = fs::read_to_string(path.join("checkpointInfo.txt")).unwrap();
    assert_eq!(
        (index.lines().count(), index.lines().last().unwrap()),
        (8, "6,6000,3,0,MultiLayerNetwork,checkpoint_6_MultiLayerNetwork.zip")
    );
}

#[test]
fn the_newest_whole_one_is_loaded_and_no_line_becomes_a_path() {
    let (parent, model) =
        (tempfile::tempdir().unwrap(), model(Release::M2_1, "models/adam-graph.zip"));
    let mut folder = Checkpoints::open(parent.path()).unwrap();
    let saved: Vec<_> = (0..2)
        .map(|_| folder.save(&model, SystemTime::UNIX_EPOCH, Retention::ALL).unwrap())
        .collect();
    fs::write(saved[1].path(), &fs::read(saved[1].path()).unwrap()[..900]).unwrap();
    let index = parent.path().join("checkpointInfo.txt");
    fs::write(
        &index,
        fs::read_to_string(&index).unwrap().replace('\n', "\r\n")
            + "2,0,0,0,Model,../other.zip\r\n",
    )
    .unwrap();

    let folder = Checkpoints::open(parent.path()).unwrap();
    assert_eq!((numbers(&folder), folder.warnings()[0].place().line()), (vec![0, 1], Some(4)));
    let (newest, loaded) = folder.load_newest().unwrap();
    assert_eq!((newest.number(), loaded.warnings()[0].place().path()), (0, Some(saved[1].path())));
}
