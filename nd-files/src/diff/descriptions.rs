//! Comparing all that is no tensor.

use std::collections::HashMap;

use nd_core::Result;
use nd_normalize::Normalizer;

use super::{Diff, Sides};
use crate::Document;
use crate::document::{Attached, Attachment};

impl Sides<'_> {
    pub(super) fn compare_descriptions(&self, diff: &mut Diff) -> Result<()> {
        self.compare_settings(diff);

        let right_attachments = self.right.attachments()?;
        let mut unpaired: HashMap<_, _> = right_attachments
            .iter()
            .map(|attached| (&attached.attachment, &attached.fingerprint))
            .collect();
        for Attached { attachment, fingerprint } in self.left.attachments()? {
            match unpaired.remove(&attachment) {
                Some(right_fingerprint) => {
                    self.compare_attachment(&attachment, [&fingerprint, right_fingerprint], diff)?;
                }
                None => note_absence(&attachment, "first", self.right, diff),
            }
        }

        for Attached { attachment, .. } in &right_attachments {
            if unpaired.contains_key(attachment) {
                note_absence(attachment, "second", self.left, diff);
            }
        }
        Ok(())
    }

    /// For documents that are normalizers.
    fn compare_settings(&self, diff: &mut Diff) {
        let only = |holder| format!("only the {holder} has a normalizer's settings");
        match (self.left.content_as::<Normalizer>(), self.right.content_as::<Normalizer>()) {
            (Some(left), Some(right)) => {
                diff.differences.extend(difference_in_settings(left, right))
            }
            (Some(_), None) => diff.remarks.push(only("first")),
            (None, Some(_)) => diff.remarks.push(only("second")),
            (None, None) => {}
        }
    }

    /// For one that both sides have.
    fn compare_attachment(
        &self,
        attachment: &Attachment,
        [left_fingerprint, right_fingerprint]: [&[u8]; 2],
        diff: &mut Diff,
    ) -> Result<()> {
        let Self { left, right, .. } = self;
        let differ = format!("they differ in {attachment}");
        match attachment {
            Attachment::Configuration => {
                if let (Some(left), Some(right)) = (left.configuration(), right.configuration()) {
                    diff.differences.extend(left.differences(right));
                }
            }
            Attachment::Normalizer if !self.have_equal_normalizers()? => {
                diff.differences.push(differ)
            }
            // Words beside a matrix were paired with its rows.
            Attachment::Words if left.has_words() && right.has_words() => {}
            Attachment::Words
                if left.content.stored_words()? != right.content.stored_words()? =>
            {
                diff.differences.push(differ)
            }
            _ if left_fingerprint == right_fingerprint => {}
            Attachment::LabelNames => {
                let names = format!("{:?} against {:?}", left.label_names(), right.label_names());
                diff.differences.push(format!("the label names are {names}"));
            }
            Attachment::Batching => diff.remarks.push(differ),
            _ => diff.differences.push(differ),
        }
        Ok(())
    }

    /// Normalizers that cannot be read are equal if their bytes are.
    fn have_equal_normalizers(&self) -> Result<bool> {
        if let (Ok(left), Ok(right)) = (self.left.normalizer(), self.right.normalizer()) {
            let diff =
                Document::try_from(left)?.diff(&Document::try_from(right)?, self.tolerance)?;
            return Ok(diff.is_equal());
        }
        let [left, right] = [self.left, self.right]
            .map(|side| side.model().map(|model| model.entry("normalizer.bin")));
        Ok(left.transpose()? == right.transpose()?)
    }
}

/// It is a difference only if the side that lacks it could have it, and it bears on more than training.
fn note_absence(attachment: &Attachment, holder: &str, lacking: &Document, diff: &mut Diff) {
    let absence = format!("only the {holder} has {attachment}");
    let could_have_it = match attachment {
        Attachment::UpdaterState => false,
        // Batches have theirs one by one.
        Attachment::ExampleMetadata if lacking.batch_count().is_some() => false,
        _ => attachment.fits(lacking.format()),
    };
    if could_have_it {
        diff.differences.push(absence);
    } else {
        diff.remarks.push(absence);
    }
}

fn difference_in_settings(left: &Normalizer, right: &Normalizer) -> Option<String> {
    if left.kind() != right.kind() {
        return Some(format!("the kind is {} against {}", left.kind(), right.kind()));
    }
    if let (Some(left), Some(right)) = (left.range(), right.range())
        && left != right
    {
        return Some(format!("the target range is {left:?} against {right:?}"));
    }
    let is_equal = left.range() == right.range()
        && left.brightest_pixel() == right.brightest_pixel()
        && left.scheme() == right.scheme()
        && left.custom() == right.custom();
    (!is_equal).then(|| "the normalizers' settings differ".to_owned())
}
