//! Comparing all that is no tensor.

use std::collections::HashMap;

use nd_core::Result;
use nd_normalize::Normalizer;

use super::{Diff, Sides};
use crate::Document;
use crate::document::{Attachment, Body};

impl Sides<'_> {
    pub(super) fn compare_descriptions(&self, diff: &mut Diff) -> Result<()> {
        match (&self.left.body, &self.right.body) {
            (Body::Normalizer(left), Body::Normalizer(right)) => {
                diff.differences.extend(difference_in_settings(left, right));
            }
            (Body::Normalizer(_), _) => {
                diff.remarks.push("only the first has a normalizer's settings".into())
            }
            (_, Body::Normalizer(_)) => {
                diff.remarks.push("only the second has a normalizer's settings".into())
            }
            _ => {}
        }

        let right_attachments = self.right.attachments()?;
        let mut unpaired: HashMap<_, _> =
            right_attachments.iter().map(|(attachment, content)| (attachment, content)).collect();
        for (attachment, content) in self.left.attachments()? {
            match unpaired.remove(&attachment) {
                Some(right_content) => {
                    self.compare_attachment(&attachment, content == *right_content, diff)?
                }
                None => note_absence(&attachment, "first", self.right, diff),
            }
        }
        for (attachment, _) in
            right_attachments.iter().filter(|(attachment, _)| unpaired.contains_key(attachment))
        {
            note_absence(attachment, "second", self.left, diff);
        }
        Ok(())
    }

    /// For one that both sides have.
    fn compare_attachment(
        &self,
        attachment: &Attachment,
        has_equal_content: bool,
        diff: &mut Diff,
    ) -> Result<()> {
        let (left, right) = (self.left, self.right);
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
            Attachment::Words if left.stored_words()? != right.stored_words()? => {
                diff.differences.push(differ)
            }
            _ if has_equal_content => {}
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
