//! Folders of checkpoints.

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
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("checkpoints");
    let model = model(Release::M2_1, "models/adam.zip");
    for step in 0..7 {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(step);
        let mut folder = Checkpoints::open(&path).unwrap();
        folder.save(&model, time, Retention::last(2).and_every(3)).unwrap();
    }

    assert_eq!(numbers(&Checkpoints::open(&path).unwrap()), [2, 5, 6]);
    let index = fs::read_to_string(path.join("checkpointInfo.txt")).unwrap();
    let lines: Vec<_> = index.lines().collect();
    assert_eq!(lines.len(), 8);
    assert_eq!(lines[7], "6,6000,3,0,MultiLayerNetwork,checkpoint_6_MultiLayerNetwork.zip");
}

#[test]
fn the_newest_whole_one_is_loaded_and_no_line_becomes_a_path() {
    let parent = tempfile::tempdir().unwrap();
    let model = model(Release::M2_1, "models/adam-graph.zip");
    let mut folder = Checkpoints::open(parent.path()).unwrap();
    folder.save(&model, SystemTime::UNIX_EPOCH, Retention::ALL).unwrap();
    let damaged = folder.save(&model, SystemTime::UNIX_EPOCH, Retention::ALL).unwrap();

    let whole_zip = fs::read(damaged.path()).unwrap();
    fs::write(damaged.path(), &whole_zip[..900]).unwrap();
    let index_path = parent.path().join("checkpointInfo.txt");
    let index = fs::read_to_string(&index_path).unwrap().replace('\n', "\r\n");
    fs::write(&index_path, index + "2,0,0,0,Model,../other.zip\r\n").unwrap();

    let folder = Checkpoints::open(parent.path()).unwrap();
    assert_eq!(numbers(&folder), [0, 1]);
    assert_eq!(folder.warnings()[0].place().line(), Some(4));

    let (newest, loaded) = folder.load_newest().unwrap();
    assert_eq!(newest.number(), 0);
    assert_eq!(loaded.warnings()[0].place().path(), Some(damaged.path()));
}
