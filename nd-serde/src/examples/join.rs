//! Joining batches along axis 0. Shorter sequences are padded with zeros and masked, as in DL4J.

use std::collections::BTreeMap;

use nd_core::internal::{Buffer, Layout, SliceMut};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, ReleaseRange, Result, Scalar};
use nd_io::{Loaded, Source, Tensor, TensorInfo};

use super::{Examples, Extras, Part, Role, count_examples};

/// The type and the shape of each part of one batch, or of all joined.
type Shapes = BTreeMap<Part, (DType, Vec<usize>)>;

const SEQUENCE_RANK: usize = 3;

struct Plan {
    is_multi: bool,
    batches: Vec<Shapes>,
    joined: Shapes,
}

impl Plan {
    fn new(is_multi: bool) -> Self {
        Self { is_multi, batches: Vec::new(), joined: Shapes::new() }
    }

    fn add(&mut self, batch: Shapes) -> Result<()> {
        count_examples(
            batch.iter().map(|(part, (_, shape))| (part.name(self.is_multi), shape.as_slice())),
        )?;
        let arrays = |shapes: &Shapes| {
            shapes
                .keys()
                .filter(|part| !part.is_mask)
                .map(|part| part.name(self.is_multi))
                .collect::<Vec<_>>()
        };
        if !self.batches.is_empty() && arrays(&batch) != arrays(&self.joined) {
            let message = format!(
                "cannot join a batch of {:?} to batches of {:?}",
                arrays(&batch),
                arrays(&self.joined)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        for (&part, (dtype, shape)) in &batch {
            let data = batch.get(&Part { is_mask: false, ..part });
            let is_sequence =
                data.is_some_and(|(_, shape)| shape.len() == SEQUENCE_RANK) && shape.len() > 1;
            let (joined_type, joined) =
                self.joined.entry(part).or_insert_with(|| (*dtype, shape.clone()));
            let fixed = 1..shape.len() - usize::from(is_sequence);
            if joined_type != dtype
                || joined.len() != shape.len()
                || joined[fixed.clone()] != shape[fixed]
            {
                let name = part.name(self.is_multi);
                return Err(Error::new(
                    Code::Unsupported,
                    format!("cannot join {name} of {dtype} {shape:?} to {joined_type} {joined:?}"),
                ));
            }
            joined.iter_mut().zip(shape).for_each(|(joined, side)| *joined = (*joined).max(*side));
        }
        self.batches.push(batch);
        Ok(())
    }

    fn complete(mut self) -> Result<Self> {
        for (&part, (dtype, shape)) in &self.joined.clone() {
            let is_padded =
                |batch: &Shapes| batch.get(&part).is_some_and(|(_, own)| own[1..] != shape[1..]);
            if !part.is_mask && self.batches.iter().any(is_padded) {
                self.joined
                    .entry(Part { is_mask: true, ..part })
                    .or_insert((*dtype, vec![0, shape[2]]));
            }
        }
        // No bytes stand behind the sides of an empty array, so they must not size a mask or padding.
        for (&part, (_, shape)) in self.batches.iter().flatten() {
            let is_masked = self.joined.contains_key(&Part { is_mask: true, ..part });
            if is_masked && shape.contains(&0) && self.batches.len() > 1 {
                let name = part.name(self.is_multi);
                let message = format!(
                    "cannot pad or mask {name} of the shape {shape:?}, which has no values"
                );
                return Err(Error::new(Code::Unsupported, message));
            }
        }
        let count = self
            .batches
            .iter()
            .fold(0_usize, |count, batch| count.saturating_add(examples_in(batch)));
        self.joined.values_mut().for_each(|(_, shape)| shape[0] = count);
        Ok(self)
    }

    /// One batch's share of a joined part, in `C` order; `own` is the batch's array, if it has one.
    fn share(&self, batch: usize, part: Part, own: Option<&ArrayView<'_>>) -> Result<Array> {
        let (batch, (dtype, joined)) = (&self.batches[batch], &self.joined[&part]);
        let shape = [&[examples_in(batch)], &joined[1..]].concat();
        let ones;
        let own = if let Some(own) = own {
            own.view()
        } else {
            let mut unpadded = shape.clone();
            if let (Some((_, data)), [_, .., last]) =
                (batch.get(&Part { is_mask: false, ..part }), unpadded.as_mut_slice())
                && data.len() == SEQUENCE_RANK
            {
                *last = data[2].min(*last);
            }
            let layout = Layout::packed(&unpadded, Order::C)?;
            let mut values = Buffer::zeros(*dtype, layout.len())?;
            values.as_slice_mut().fill_with(|| Ok(Scalar::Int(1)))?;
            ones = layout.array(values)?;
            ones.view()
        };
        let mut share = Array::zeros(*dtype, &shape, Order::C)?;
        share
            .view_mut()
            .slice_axis(shape.len() - 1, 0..own.shape().last().copied().unwrap_or(0))?
            .assign(own.view())?;
        Ok(share)
    }
}

fn examples_in(batch: &Shapes) -> usize {
    batch.values().next().map_or(0, |(_, shape)| shape[0])
}

impl Examples {
    pub fn join(batches: &[&Self]) -> Result<Self> {
        let first = batches
            .first()
            .ok_or_else(|| Error::new(Code::Argument, "there are no batches to join"))?;
        let mut plan = Plan::new(first.is_multi);
        for batch in batches {
            plan.add(
                batch
                    .parts()
                    .into_iter()
                    .map(|(part, array)| (part, (array.dtype(), array.shape().to_vec())))
                    .collect(),
            )?;
        }
        let plan = plan.complete()?;
        let labels_are_features = batches.iter().all(|batch| batch.extras.labels_are_features);
        let extras = Extras {
            labels_are_features,
            label_names: first.extras.label_names.clone(),
            ..Extras::default()
        };
        let mut joined = Self { is_multi: first.is_multi, extras, ..Self::default() };
        for (&part, (dtype, shape)) in plan
            .joined
            .iter()
            .filter(|(part, _)| !labels_are_features || **part != Part::array(Role::Labels, 0))
        {
            let (mut whole, mut start) = (Array::zeros(*dtype, shape, Order::C)?, 0);
            for (index, batch) in batches.iter().enumerate() {
                whole
                    .view_mut()
                    .slice_axis(0, start..start + batch.len())?
                    .assign(&plan.share(index, part, batch.get(part).as_ref())?)?;
                start += batch.len();
            }
            joined.insert(part, whole)?;
        }
        Ok(joined)
    }
}

type Open<'a> = dyn Fn(usize) -> Result<(Box<dyn Source + 'a>, nd_core::Place)> + 'a;

/// Batches as the named tensors of one data set, holding one array of one batch at a time.
pub struct Joined<'a> {
    open: Box<Open<'a>>,
    plan: Plan,
    written_by: Option<ReleaseRange>,
    part: Option<Part>,
    next_batch: usize,
    share: Loaded,
    unread: usize,
}

impl<'a> Joined<'a> {
    /// Reads the headers of `count` batches, which `open` gives by number.
    pub fn new(count: usize, is_multi: bool, open: Box<Open<'a>>) -> Result<Self> {
        let (mut plan, mut written_by) = (Plan::new(is_multi), None);
        for index in 0..count {
            let ((mut source, place), mut shapes) = (open(index)?, Shapes::new());
            while let Some(info) = source.next()? {
                shapes.extend(
                    Part::parse(&info.name)
                        .map(|(part, _)| (part, (info.dtype, info.shape().to_vec()))),
                );
            }
            source.finish()?;
            written_by = written_by.or(source.written_by());
            plan.add(shapes).map_err(|error| error.at(&place))?;
        }
        Ok(Self {
            open,
            plan: plan.complete()?,
            written_by,
            part: None,
            next_batch: 0,
            share: Loaded::default(),
            unread: 0,
        })
    }

    fn load_share(&mut self) -> Result<()> {
        let batch = self.next_batch;
        let Some(part) = self.part.filter(|_| batch < self.plan.batches.len()) else {
            return Err(Error::new(
                Code::Shape,
                "the batches have fewer values than were asked for",
            ));
        };
        let ((mut source, place), mut own) = ((self.open)(batch)?, None);
        while own.is_none()
            && let Some(info) = source.next()?
        {
            if info.name == part.name(self.plan.is_multi) {
                own = Some(Tensor::of_source(info, &mut *source).into_array()?);
            }
        }
        let share = self
            .plan
            .share(batch, part, own.as_ref().map(Array::view).as_ref())
            .map_err(|error| error.at(&place))?;
        (self.unread, self.next_batch) = (share.len(), batch + 1);
        self.share = Loaded::new([(String::new(), share)], None);
        self.share.next().map(drop)
    }
}

impl Source for Joined<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let Some((&part, (dtype, shape))) =
            self.plan.joined.iter().find(|(part, _)| Some(**part) > self.part)
        else {
            return Ok(None);
        };
        (self.part, self.next_batch, self.unread) = (Some(part), 0, 0);
        Ok(Some(TensorInfo::new(
            part.name(self.plan.is_multi),
            *dtype,
            Layout::packed(shape, Order::C)?,
            false,
        )))
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut start = 0;
        while start < out.len() {
            if self.unread == 0 {
                self.load_share()?;
            }
            let taken = self.unread.min(out.len() - start);
            self.share.fill(out.range(start..start + taken))?;
            (start, self.unread) = (start + taken, self.unread - taken);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }
}

impl std::fmt::Debug for Joined<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Joined").field("parts", &self.plan.joined).finish_non_exhaustive()
    }
}
