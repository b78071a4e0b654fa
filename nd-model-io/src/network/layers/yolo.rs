//! The output layer of YOLOv2.

use nd_core::{Release, Result};
use serde_json::Value;

use crate::json::{Fields, invalid};
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Channels, Conversion, Dims, Inputs, Sign, Spec};

/// Each box has its centre, its size, its confidence, and then a score for each class.
const SLOTS_BEFORE_CLASSES: usize = 5;

#[derive(Clone, Debug)]
pub struct Yolo {
    /// The width and the height of each box, in cells.
    pub priors: Vec<[f32; 2]>,
    pub channels: Channels,
}

impl Operation for Yolo {
    const SIGNS: &[Sign] = &[Sign::new("objdetect.Yolo2OutputLayer", "format", Release::M1)];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "Yolo2OutputLayer" {
            return Ok(None);
        }
        let priors = priors(&source.0["boundingBoxes"]).unwrap_or_default();
        Ok(Some(Self { priors, channels: source.spatial_channels() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(vec![None; 4])
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let boxes = self.priors.len();
        if boxes == 0 {
            return Err(invalid("boundingBoxes should be a matrix of widths and heights"));
        }
        let input = inputs.of_rank(4)?;
        let fits =
            |count: usize| count.is_multiple_of(boxes) && count / boxes > SLOTS_BEFORE_CLASSES;
        let wanted = format_args!("six or more channels for each of {boxes} boxes");
        inputs.require(self.channels.count(&input).is_none_or(fits), wanted)?;
        Ok(input)
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.channels == Channels::Last && conversion.target < Release::M1 {
            conversion.refuse("has its channels last, which is ignored there");
        }
    }
}

/// Up to 1.0.0-beta6 the matrix has a buffer and strides; later, its values row by row.
fn priors(matrix: &Value) -> Option<Vec<[f32; 2]>> {
    let (values, strides) = match &matrix["data"] {
        Value::Null => (&matrix["dataBuffer"], Fields(matrix).sizes("strideField").ok()?),
        values => (values, vec![2, 1]),
    };
    let &[row_stride, column_stride, ..] = strides.as_slice() else { return None };
    let value = |row: usize, column: usize| {
        let value = values[row * row_stride + column * column_stride].as_f64()?;
        Some(value as f32)
    };
    let boxes = values.as_array()?.len() / 2;
    (0..boxes).map(|row| Some([value(row, 0)?, value(row, 1)?])).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn old_priors_are_read_by_their_strides() {
        let matrix = json!({ "dataBuffer": [1, 2, 3, 4], "strideField": [1, 2] });
        assert_eq!(priors(&matrix).unwrap(), [[1.0, 3.0], [2.0, 4.0]]);
    }

    #[test]
    fn each_box_needs_a_class() {
        let layer = unit("Yolo2OutputLayer", json!({ "boundingBoxes": { "data": [1, 2, 3, 4] } }));
        assert_eq!(output(&layer, &[&[1, 12, 3, 3]]).unwrap(), "[1, 12, 3, 3]");
        assert!(refusal(&layer, &[&[1, 10, 3, 3]]).contains("six or more channels"));
    }
}
