//! The transposition that DL4J, from 1.0.0-M1 on, puts between two layers whose formats differ.
//!
//! It goes by lists of classes, not by the data, and it compares a layer with the one that ran just
//! before it. So it also strikes where the data were right, and we follow it there too.

use nd_core::{Release, ReleaseRange};

use super::layers::reshaping::Permute;
use super::operation::TurningPoint;
use super::source::Source;
use super::{Channels, Network, NetworkKind, Node, Op, Unit};
use crate::json::Fields;

/// The formats by which DL4J compares a layer with its neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Formats {
    image: Option<Channels>,
    /// From 1.0.0-M2 on, plain convolution and pooling are no longer compared as images.
    is_image_since_m2: bool,
    sequence: Option<Channels>,
}

impl Formats {
    /// Looks through every wrapper but `Bidirectional`.
    pub fn of(layer: Source<'_>) -> Self {
        let inner: Option<Fields<'_>> = layer.object("underlying").or(layer.object("layer"));
        if let Some(inner) = inner {
            return Self::of(Source::new(inner, layer.origin));
        }

        let is_image_since_m2 = matches!(
            layer.name,
            "SeparableConvolution2D"
                | "DepthwiseConvolution2D"
                | "Deconvolution2D"
                | "SpaceToBatchLayer"
                | "SpaceToDepthLayer"
                | "Upsampling2D"
                | "ZeroPaddingLayer"
                | "Cropping2D"
        );
        let image = match layer.name {
            _ if is_image_since_m2 => Some(layer.spatial_channels()),
            "ConvolutionLayer" | "Convolution2D" | "Convolution1DLayer" | "Convolution1D"
            | "Convolution3D" | "Deconvolution3D" | "SubsamplingLayer" | "Pooling2D"
            | "Subsampling1DLayer" | "Pooling1D" => Some(layer.channels("cnn2dDataFormat")),
            _ => None,
        };
        let sequence_key = match layer.name {
            "LSTM" | "SimpleRnn" | "Convolution1DLayer" | "Convolution1D" => Some("rnnDataFormat"),
            "Subsampling1DLayer" | "Pooling1D" => Some("cnn2dDataFormat"),
            "EmbeddingSequenceLayer" => Some("outputFormat"),
            _ => None,
        };
        Self { image, is_image_since_m2, sequence: sequence_key.map(|key| layer.channels(key)) }
    }

    fn image_in(self, release: Release) -> Option<Channels> {
        self.image.filter(|_| release < Release::M2 || self.is_image_since_m2)
    }
}

/// A layer, and the vertex that DL4J runs just before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Crossing {
    from: Formats,
    to: Formats,
    /// In a graph, the vertex before may be on another branch. DL4J throws if it wants to transpose then.
    is_an_edge: bool,
}

impl Crossing {
    /// The permutation that a release applies. The two for images are each other's by mistake.
    fn axes(self, release: Release) -> Option<&'static [usize]> {
        if release < Release::M1 {
            return None;
        }
        match (self.from.image_in(release), self.to.image_in(release)) {
            (Some(Channels::First), Some(Channels::Last)) => Some(&[0, 3, 1, 2]),
            (Some(Channels::Last), Some(Channels::First)) => Some(&[0, 2, 3, 1]),
            (Some(_), Some(_)) => None,
            _ if self.from.sequence? != self.to.sequence? => Some(&[0, 2, 1]),
            _ => None,
        }
    }

    /// The releases that treat the two layers otherwise than the release before did.
    pub fn turning_points(self) -> impl Iterator<Item = TurningPoint> {
        let is_change = move |&release: &Release| {
            self.is_an_edge && self.axes(release) != self.axes(release.previous())
        };
        [Release::M1, Release::M2].into_iter().filter(is_change).map(TurningPoint::impassable)
    }

    /// Whether all of these releases give the layer the same input.
    pub fn is_settled(self, written_by: ReleaseRange) -> bool {
        !self
            .turning_points()
            .any(|point| point.separates(written_by.earliest(), written_by.latest()))
    }
}

impl Node {
    /// Whether a release throws because the layer follows one of another format on another branch.
    pub(crate) fn is_tripped_by_another_branch(&self, release: Release) -> bool {
        !self.crossing.is_an_edge && self.crossing.axes(release).is_some()
    }
}

impl Network {
    /// `formats` are in the order of the document.
    pub(super) fn add_transpositions(&mut self, formats: &[Formats]) {
        for index in 1..self.nodes.len() {
            let before = &self.nodes[index - 1];
            let node = &self.nodes[index];
            let crossing = Crossing {
                from: formats[before.position],
                to: formats[node.position],
                is_an_edge: node.inputs.contains(&before.name),
            };
            let node = &mut self.nodes[index];
            node.crossing = crossing;

            let Some(axes) = crossing.axes(self.written_by.latest()) else { continue };
            if !crossing.is_an_edge || !crossing.is_settled(self.written_by) {
                continue;
            }
            let permute = Op::Permute(Permute { axes: axes.to_vec() });
            let step = Unit::implied("the transposition between two formats", permute);
            match self.kind {
                NetworkKind::MultiLayerNetwork => node.adapters.push(step),
                // A graph runs the preprocessor again afterwards.
                NetworkKind::ComputationGraph => node.adapters.insert(0, step),
            }
        }
    }
}
