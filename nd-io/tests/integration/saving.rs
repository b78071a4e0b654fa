//! What a save leaves behind when it succeeds, fails or is raced.

use std::fs;
use std::ops::ControlFlow;

use nd_core::{Code, Error, ErrorKind, Progress, WriteOptions};
use nd_io::{Existing, NewFiles, NewFolder, save};

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();

    let failing = save(&path, &WriteOptions::new(), |out| {
        out.put(vec![0; 1 << 20])?;
        Err(Error::new(Code::Unsupported, "no"))
    });
    assert_eq!(failing.unwrap_err().place().path(), Some(&*path));
    let cancelling =
        WriteOptions::new().with_progress(Progress::new(|_, _| ControlFlow::Break(())));
    assert_eq!(
        save(&path, &cancelling, |out| out.put("new")).unwrap_err().kind(),
        ErrorKind::Cancelled
    );

    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_save_follows_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("target");
    let link = folder.path().join("link");
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target", &link).unwrap();

    assert_eq!(save(&link, &WriteOptions::new(), |out| out.put("newer")).unwrap().bytes(), 5);
    assert!(link.is_symlink());
    assert_eq!(fs::read(&target).unwrap(), b"newer");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_folder_appears_only_when_it_is_committed() {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("batches");
    let start = || {
        let folder = NewFolder::create(&path).unwrap();
        folder.add("one", &WriteOptions::new(), |out| out.put("1")).unwrap();
        folder
    };
    drop(start());
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    start().commit().unwrap();
    assert_eq!(fs::read(path.join("one")).unwrap(), b"1");
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
}

#[test]
fn a_file_that_appears_during_a_save_stays_and_no_file_of_the_save_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph");
    let options = WriteOptions::new();

    let mut files = NewFiles::new(Existing::Refuse);
    files.add(&folder.path().join("data"), &options, |out| out.put("new")).unwrap();
    files.add(&path, &options, |out| out.put("new")).unwrap();
    fs::write(&path, "precious").unwrap();

    let error = files.commit().unwrap_err();
    assert_eq!(error.code(), Code::Exists);
    assert_eq!(error.place().path(), Some(&*path));
    assert_eq!(fs::read(&path).unwrap(), b"precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_file_that_appears_in_a_folder_during_a_save_stays() {
    for is_there_at_first in [false, true] {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().join("batches");
        if is_there_at_first {
            fs::create_dir(&path).unwrap();
        }

        let folder = NewFolder::create(&path).unwrap();
        folder.add("one", &WriteOptions::new(), |out| out.put("new")).unwrap();
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("one"), "precious").unwrap();

        assert_eq!(folder.commit().unwrap_err().code(), Code::Exists);
        assert_eq!(fs::read(path.join("one")).unwrap(), b"precious");
        assert_eq!(fs::read_dir(&path).unwrap().count(), 1);
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }
}
