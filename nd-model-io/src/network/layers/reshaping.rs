//! Preprocessors and vertices that give the same values another shape.

use nd_core::{Order, Release, Result};

use crate::json::invalid;
use crate::network::dims::{agree, cells, fit, known, least_cells, rows};
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Channels, Conversion, Dims, Inputs, Node, Op, Shown, Spec, Unit};

/// The channels and then the spatial sides that a preprocessor states.
#[derive(Clone, Debug)]
pub struct Sides(pub(in crate::network) Vec<usize>);

impl Sides {
    pub(super) fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let keys = ["numChannels", "inputDepth", "inputHeight", "inputWidth"];
        let present = keys.into_iter().filter(|key| source.get(key).is_some());
        let sides = present.map(|key| source.size(key)).collect::<Result<Vec<_>>>()?;
        Ok((sides.len() > 2 && !sides.contains(&0)).then_some(Self(sides)))
    }

    /// The shape of a batch of such images or volumes.
    pub fn dims(&self, batch: Option<usize>, channels: Channels) -> Dims {
        channels.dims(batch, Some(self.0[0]), known(&self.0[1..]))
    }

    pub(super) fn cells(&self) -> usize {
        self.0.iter().fold(1, |product, &side| product.saturating_mul(side))
    }

    pub(super) fn wanted(&self) -> String {
        format!("the cells of {:?} for each example", self.0)
    }
}

fn image_channels(source: Source<'_>) -> Channels {
    if source.flag("ncdhw", true) { source.channels("format") } else { Channels::Last }
}

/// Keras import's preprocessors moved to another package in 1.0.0-M2.
fn move_keras_class(conversion: &mut Conversion<'_>) {
    const BEFORE_M2: &str = "org.deeplearning4j.nn.modelimport.keras.preprocessors.";
    const SINCE_M2: &str = "org.deeplearning4j.preprocessors.";
    let (from, to) =
        if conversion.target < Release::M2 { (SINCE_M2, BEFORE_M2) } else { (BEFORE_M2, SINCE_M2) };

    let class = conversion.json.get("@class").and_then(|class| class.as_str());
    if let Some(name) = class.and_then(|class| class.strip_prefix(from)) {
        conversion.set("@class", format!("{to}{name}"));
        conversion.tell("its preprocessor gets the package that it has in that release");
    }
}

/// Makes a row of each example.
#[derive(Clone, Debug)]
pub struct Flatten {
    pub(in crate::network) sides: Option<Sides>,
    pub channels: Channels,
    /// Up to 0.9.1 whatever comes is flattened, and some files state sides that cannot be.
    pub(in crate::network) goes_by_sides: bool,
    /// Whether the channels of an image are moved last before, as TensorFlow has them.
    pub moves_channels_last: bool,
}

impl Operation for Flatten {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let (channels, moves_channels_last) = match source.name {
            "CnnToFeedForwardPreProcessor" | "Cnn3DToFeedForwardPreProcessor" => {
                (image_channels(source), false)
            }
            "TensorFlowCnnToFeedForwardPreProcessor" => (Channels::First, true),
            "KerasFlattenRnnPreprocessor" => (Channels::First, false),
            _ => return Ok(None),
        };
        let goes_by_sides = !source.is_before(Release::Alpha) && !moves_channels_last;
        Ok(Some(Self {
            sides: Sides::parse(source)?,
            channels,
            goes_by_sides,
            moves_channels_last,
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.sides.as_ref()?.dims(None, self.channels))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        let width = cells(&input[1..]);
        let Some(sides) = self.sides.as_ref().filter(|_| self.goes_by_sides && input.len() > 2)
        else {
            return Ok(vec![input[0], width]);
        };

        let stated = sides.dims(None, self.channels);
        let fits = match width {
            Some(width) => width == sides.cells(),
            None => input.len() != stated.len() || fit(input, &stated),
        };
        inputs.require(fits, sides.wanted())?;
        Ok(vec![input[0], Some(sides.cells())])
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if !self.moves_channels_last {
            move_keras_class(conversion);
        }
    }
}

/// Up to 0.5.0, a file may lack the preprocessor between the last image and a dense layer.
pub(in crate::network) fn add_missing_flattening(nodes: &mut [Node]) {
    for index in 1..nodes.len() {
        let before = &nodes[index - 1];
        let node = &nodes[index];
        let gets_images = node.inputs.contains(&before.name)
            && matches!(before.unit.op, Op::Convolution(_) | Op::Pooling(_) | Op::LocalResponse(_));
        if gets_images && node.adapters.is_empty() && matches!(node.unit.op, Op::Dense(_)) {
            let flatten = Flatten {
                sides: None,
                channels: Channels::First,
                goes_by_sides: false,
                moves_channels_last: false,
            };
            nodes[index].adapters.push(Unit::implied("flattening", Op::Flatten(flatten)));
        }
    }
}

/// Makes an image or a volume of each row. Those that are one already pass through.
#[derive(Clone, Debug)]
pub struct Unflatten {
    pub sides: Option<Sides>,
    pub channels: Channels,
}

impl Operation for Unflatten {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if !matches!(source.name, "FeedForwardToCnnPreProcessor" | "FeedForwardToCnn3DPreProcessor")
        {
            return Ok(None);
        }
        Ok(Some(Self { sides: Sides::parse(source)?, channels: image_channels(source) }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(rows(self.sides.as_ref().map(Sides::cells)))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        if input.len() > 3 {
            return Ok(input.clone());
        }
        let sides = self.sides.as_ref().ok_or_else(|| invalid("it states no sides"))?;
        let input = inputs.fitting(&rows(sides.cells()))?;
        Ok(sides.dims(input[0], self.channels))
    }
}

#[derive(Clone, Debug)]
pub struct Reshape {
    /// With the batch. One side may be negative, to take what is left.
    pub shape: Vec<i64>,
    pub order: Order,
    /// Whether each example is reshaped on its own, as by Keras import's preprocessor.
    pub(in crate::network) keeps_batch: bool,
    /// The shape of one example before, which that preprocessor needs in order to train.
    pub(in crate::network) example_sides: Vec<usize>,
    /// Empty if the vertex states none.
    pub(in crate::network) stated_mask_shape: Vec<i64>,
}

impl Reshape {
    /// What is known of the output whatever the input.
    pub(in crate::network) fn stated_output(&self) -> Option<Dims> {
        let open_sides = self.shape.iter().filter(|&&side| side < 0).count();
        let is_sound = !self.shape.is_empty() && open_sides < 2 && !self.shape.contains(&0);
        is_sound.then(|| self.shape.iter().map(|&side| usize::try_from(side).ok()).collect())
    }

    /// The shape that it gives the mask of an input of this rank; `None` if it leaves it as it is.
    pub(in crate::network) fn mask_shape(&self, rank: usize) -> Option<Vec<i64>> {
        let shape = match self.shape[..] {
            _ if self.keeps_batch => return None,
            _ if !self.stated_mask_shape.is_empty() => self.stated_mask_shape.clone(),
            [batch, _, steps] if rank != 3 => vec![batch, steps],
            [batch, _, steps, _] if rank == 3 => vec![batch.saturating_mul(steps), 1],
            _ => return None,
        };
        Some(shape.into_iter().map(|side| side.max(-1)).collect())
    }

    fn checked_output(&self) -> Result<Dims> {
        let unsound = || invalid(format!("nothing can have the shape {:?}", self.shape));
        self.stated_output().ok_or_else(unsound)
    }
}

impl Operation for Reshape {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        Ok(match source.name {
            "ReshapeVertex" => Some(Self {
                shape: source.signed_shape("newShape")?,
                order: Order::column_major(source.text("reshapeOrder") == Some("f")),
                keeps_batch: false,
                example_sides: Vec::new(),
                stated_mask_shape: source.signed_shape("maskShape")?,
            }),
            "ReshapePreprocessor" => {
                let stated_batch = usize::from(source.flag("hasMiniBatchDimension", false));
                let sides = source.signed_shape("targetShape")?.into_iter().skip(stated_batch);
                let shape = [-1].into_iter().chain(sides).collect();
                let before = source.signed_shape("inputShape")?.into_iter().skip(stated_batch);
                Some(Self {
                    shape,
                    example_sides: before.map(|side| side.max(0) as usize).collect(),
                    order: Order::C,
                    keeps_batch: true,
                    stated_mask_shape: Vec::new(),
                })
            }
            _ => None,
        })
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        None
    }

    fn check(&self) -> Result<()> {
        self.checked_output()?;
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        let mut output = self.checked_output()?;
        if self.keeps_batch {
            output[0] = inputs.network.batch;
        }

        let Some(given) = cells(input) else { return Ok(output) };
        let stated = least_cells(&output);
        let open_side = output.iter_mut().find(|side| side.is_none());
        let fills =
            if open_side.is_some() { given.is_multiple_of(stated) } else { given == stated };
        inputs.require(fills, format_args!("what fills {:?}", self.shape))?;
        if let Some(side) = open_side {
            *side = Some(given / stated);
        }
        Ok(output)
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        let example_cells = |dims: &Dims| cells(&dims[1..]);
        let stated = self.stated_output().filter(|dims| dims[0].is_none());
        let keeps_examples = stated
            .is_some_and(|stated| agree(example_cells(&stated), example_cells(&inputs.shapes[0])));
        !keeps_examples
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        move_keras_class(conversion);
    }
}

#[derive(Clone, Debug)]
pub struct Permute {
    /// With the batch.
    pub axes: Vec<usize>,
}

impl Permute {
    fn is_permutation(&self) -> bool {
        (0..self.axes.len()).all(|axis| self.axes.contains(&axis))
    }
}

impl Operation for Permute {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "PermutePreprocessor" {
            return Ok(None);
        }
        let mut axes = source.axes("permutationIndices")?;
        if !axes.contains(&0) {
            axes.insert(0, 0);
        }
        Ok(Some(Self { axes }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        let mut dims = vec![None; self.axes.len()];
        if let Some(after) =
            after.filter(|after| after.len() == dims.len() && self.is_permutation())
        {
            for (&axis, side) in self.axes.iter().zip(after) {
                dims[axis] = side;
            }
        }
        Some(dims)
    }

    fn check(&self) -> Result<()> {
        if !self.is_permutation() {
            let message = format!("{} is no order of axes", Shown(&known(&self.axes)));
            return Err(invalid(message));
        }
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.of_rank(self.axes.len())?;
        Ok(self.axes.iter().map(|&axis| input[axis]).collect())
    }

    fn mixes_examples(&self, _: Inputs<'_>) -> bool {
        self.axes[0] != 0
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        move_keras_class(conversion);
    }
}

/// Preprocessors in a row: `ComposableInputPreProcessor`, and `PreprocessorVertex` with its one.
#[derive(Clone, Debug)]
pub struct Chain {
    pub members: Vec<Unit>,
}

impl Operation for Chain {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let members = match source.name {
            "PreprocessorVertex" => vec![source.required_object("preProcessor")?],
            "ComposableInputPreProcessor" => source.objects("inputPreProcessors").collect(),
            _ => return Ok(None),
        };
        let members =
            members.into_iter().map(|member| Unit::parse_preprocessor(member, source.origin));
        Ok(Some(Self { members: members.collect::<Result<_>>()? }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, slot: usize, after: Option<Dims>) -> Option<Dims> {
        self.members.iter().rev().fold(after, |after, member| member.op.expects(slot, after))
    }

    fn check(&self) -> Result<()> {
        for member in &self.members {
            member.op.check()?;
        }
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = inputs.only()?.clone();
        for member in &self.members {
            dims = member.output(inputs.with_shape(&dims))?;
        }
        Ok(dims)
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        let mut dims = inputs.shapes[0].clone();
        for member in &self.members {
            let member_inputs = inputs.with_shape(&dims);
            match member.output(member_inputs) {
                Ok(output) if !member.op.mixes_examples(member_inputs) => dims = output,
                _ => return true,
            }
        }
        false
    }

    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        self.members.iter().find_map(|member| member.op.turning_point(None))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::network::testing::{output, refusal, unit, unit_of};

    #[test]
    fn only_newer_releases_go_by_the_stated_sides() {
        let sides = json!({ "numChannels": 2, "inputHeight": 3, "inputWidth": 3 });
        let flatten = |release| unit_of(release, "CnnToFeedForwardPreProcessor", sides.clone());
        assert_eq!(output(&flatten(Release::V0_9_1), &[&[1, 2, 4, 4]]).unwrap(), "[1, 32]");
        assert!(refusal(&flatten(Release::M2_1), &[&[1, 2, 4, 4]]).contains("cells of [2, 3, 3]"));
    }

    #[test]
    fn the_open_side_takes_what_is_left() {
        let vertex = unit("ReshapeVertex", json!({ "newShape": [-1, 2, 3] }));
        assert_eq!(output(&vertex, &[&[4, 12]]).unwrap(), "[8, 2, 3]");
        assert!(refusal(&vertex, &[&[1, 8]]).contains("what fills [-1, 2, 3]"));
    }

    #[test]
    fn a_permutation_may_leave_out_the_batch() {
        let preprocessor = unit("PermutePreprocessor", json!({ "permutationIndices": [2, 1] }));
        assert_eq!(output(&preprocessor, &[&[4, 5, 6]]).unwrap(), "[4, 6, 5]");
    }
}
