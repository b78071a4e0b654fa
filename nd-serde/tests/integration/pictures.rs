//! Pictures, against what DataVec's `NativeImageLoader` made of them.

use nd_serde::ndarray::s;
use nd_serde::picture::{self, PictureOptions};
use nd_serde::{Code, Limit, Limits, ReadOptions, Release};
use nd_testkit::pictures::{ALLOWED_DIFFERENCE, Request, largest_difference, requests};
use nd_testkit::{fixture, fixtures};

fn bytes_of(name: &str) -> Vec<u8> {
    fixture(Release::LATEST, &format!("pictures/{name}")).bytes()
}

#[test]
fn pictures_become_what_datavec_makes_of_them() {
    for fixture in fixtures("pictures") {
        for (Request { height, width, channels, has_channels_last }, theirs) in
            requests(&fixture.report)
        {
            let mut options =
                PictureOptions::new().with_size(height, width).with_channels(channels);
            if has_channels_last {
                options = options.with_channels_last();
            }
            let ours = picture::load_with(&fixture.path, &options).unwrap();

            assert_eq!(ours.shape(), theirs.shape(), "{fixture}");
            let difference = largest_difference(&ours, &theirs);
            assert!(difference <= ALLOWED_DIFFERENCE, "{fixture}: {difference}");
        }
    }
}

#[test]
fn a_picture_keeps_its_upright_size_and_its_channels() {
    assert_eq!(picture::read(&bytes_of("rgb.png")[..]).unwrap().shape(), [1, 3, 6, 10]);
    assert_eq!(picture::read(&bytes_of("orientation-6.jpeg")[..]).unwrap().shape(), [1, 1, 10, 6]);
}

#[test]
fn rgb_turns_the_channels_around() {
    let file = bytes_of("rgb.png");
    let bgr = picture::read(&file[..]).unwrap();
    let rgb = picture::read_with(&file[..], &PictureOptions::new().with_rgb()).unwrap();

    assert_ne!(rgb, bgr);
    let reversed = bgr.typed::<f32>().unwrap().slice_move(s![.., ..;-1, .., ..]).into_dyn();
    assert_eq!(rgb.typed::<f32>().unwrap(), reversed);
}

#[test]
fn a_cut_picture_is_refused_unless_all_its_pixels_are_there() {
    for fixture in fixtures("pictures") {
        let file = fixture.bytes();
        let whole = picture::read(&file[..]).unwrap();
        for len in 0..file.len() {
            if let Ok(pixels) = picture::read(&file[..len]) {
                assert_eq!(pixels, whole, "{fixture} cut to {len} bytes");
            }
        }
    }
}

#[test]
fn too_many_pixels_are_refused_by_the_header() {
    let claiming = |side: u32| {
        let mut file = bytes_of("grey-1.bmp");
        file[18..26].copy_from_slice(&[side.to_le_bytes(); 2].concat());
        picture::read(&file[..]).unwrap_err()
    };
    assert_eq!(claiming(60_000).code(), Code::Limit);
    assert!(claiming(60_000).message().contains("60000x60000"));
    // These are within the limit, but no such file can hold them.
    assert_eq!(claiming(10_000).code(), Code::Limit);

    let read = ReadOptions::new().with_limits(Limits::default().with(Limit::Pixels, 59));
    let options = PictureOptions::new().with_read_options(read);
    for fixture in fixtures("pictures") {
        assert_eq!(picture::load_with(&fixture.path, &options).unwrap_err().code(), Code::Limit);
    }
}

#[test]
fn options_that_no_picture_fits_are_refused() {
    let file = bytes_of("rgb.png");
    let code = |options| picture::read_with(&file[..], &options).unwrap_err().code();
    assert_eq!(code(PictureOptions::new().with_channels(2)), Code::Argument);
    assert_eq!(code(PictureOptions::new().with_size(0, 5)), Code::Argument);
    assert_eq!(code(PictureOptions::new().with_size(usize::MAX, 5)), Code::Limit);
}

#[test]
fn a_table_is_no_bitmap() {
    let error = picture::read(&b"BMI,age,height\n22.5,40,1.8\n"[..]).unwrap_err();
    assert_eq!(error.code(), Code::UnknownFormat);
}
