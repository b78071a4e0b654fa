//! An array's values, shortened as NumPy does.

use nd_files::nd_core::Scalar;
use nd_files::{Array, DType};

/// An array with more elements shows only the ends of each axis.
const THRESHOLD: usize = 1000;
const EDGE: usize = 3;
const LINE_WIDTH: usize = 100;

enum Piece {
    Value(String),
    Gap,
    Axis(Vec<Piece>),
}

pub fn abridged(array: &Array) -> String {
    if array.is_empty() {
        return "[]".into();
    }
    let piece = gather(array, &mut Vec::new());
    piece.lay_out(piece.width(), 0, array.rank())
}

fn gather(array: &Array, index: &mut Vec<usize>) -> Piece {
    let Some(&side) = array.shape().get(index.len()) else {
        return Piece::Value(match array.get(index) {
            // The shortest digits of the array's own type.
            Some(Scalar::Float(value)) if array.dtype() != DType::F64 => {
                format!("{:?}", value as f32)
            }
            value => value.map(|value| value.to_string()).unwrap_or_default(),
        });
    };
    let hidden =
        if array.len() > THRESHOLD && side > 2 * EDGE { EDGE..side - EDGE } else { side..side };

    let mut piece_at = |position| {
        index.push(position);
        let piece = gather(array, index);
        index.pop();
        piece
    };
    let mut pieces: Vec<_> = (0..hidden.start).map(&mut piece_at).collect();
    if !hidden.is_empty() {
        pieces.push(Piece::Gap);
    }
    pieces.extend((hidden.end..side).map(piece_at));
    Piece::Axis(pieces)
}

impl Piece {
    fn width(&self) -> usize {
        match self {
            Self::Value(text) => text.len(),
            Self::Gap => 0,
            Self::Axis(pieces) => pieces.iter().map(Self::width).max().unwrap_or(0),
        }
    }

    fn lay_out(&self, width: usize, depth: usize, rank: usize) -> String {
        match self {
            Self::Value(text) => format!("{text:>width$}"),
            Self::Gap => "...".into(),
            Self::Axis(pieces) => {
                let texts: Vec<_> =
                    pieces.iter().map(|piece| piece.lay_out(width, depth + 1, rank)).collect();
                let inner_axes = rank - depth - 1;
                let per_line = if inner_axes == 0 { (LINE_WIDTH / (width + 1)).max(1) } else { 1 };
                let lines: Vec<_> = texts.chunks(per_line).map(|line| line.join(" ")).collect();

                let line_ends = "\n".repeat(inner_axes.max(1));
                let indent = " ".repeat(depth + 1);
                format!("[{}]", lines.join(&format!("{line_ends}{indent}")))
            }
        }
    }
}
