//! Joining batches along axis 0, in memory or as a stream of values.

use std::fmt;

use nd_core::internal::{Layout, SliceMut};
use nd_core::{Array, Code, Error, Order, Place, ReleaseRange, Result, Warning};
use nd_io::{Loaded, Source, Tensor, TensorInfo};

use super::join_plan::{Form, Forms, Plan};
use super::{Arity, Examples, Extras, Part, Role};

impl Examples {
    pub(crate) fn join(batches: &[&Self]) -> Result<Self> {
        let Some(first) = batches.first() else {
            return Err(Error::new(Code::Argument, "there are no batches to join"));
        };
        let mut plan = Plan::new(first.arity);
        for batch in batches {
            plan.add(batch.forms())?;
        }
        let plan = plan.complete()?;

        let labels_are_features = batches.iter().all(|batch| batch.extras.labels_are_features);
        let label_names = first.extras.label_names.clone();
        let extras = Extras { labels_are_features, label_names, ..Extras::default() };
        let mut joined = Self { extras, warnings: plan.guesses(), ..Self::new(first.arity) };

        for (&part, form) in &plan.joined {
            if labels_are_features && part == Part::array(Role::Labels, 0) {
                continue;
            }

            let mut whole = Array::zeros(form.dtype, &form.shape, Order::C)?;
            let mut start = 0;
            for (index, batch) in batches.iter().enumerate() {
                let share = plan.share(index, part, batch.get(part))?;
                let end = start + batch.len();
                whole.view_mut().slice_axis(0, start..end)?.assign(&share)?;
                start = end;
            }
            joined.insert(part, whole)?;
        }
        Ok(joined)
    }

    fn forms(&self) -> Forms {
        let mut forms = Forms::new();
        for (part, array) in self.parts() {
            forms.insert(part, Form { dtype: array.dtype(), shape: array.shape().to_vec() });
        }
        forms
    }
}

/// Gives a batch and its place by its number.
type OpenBatch<'a> = dyn Fn(usize) -> Result<(Box<dyn Source + 'a>, Place)> + 'a;

/// Batches as the named tensors of one data set, holding one array of one batch at a time.
pub struct Joined<'a> {
    open: Box<OpenBatch<'a>>,
    plan: Plan,
    written_by: Option<ReleaseRange>,
    /// The current tensor.
    part: Option<Part>,
    next_batch: usize,
    /// The current batch's share of the tensor, and how many of its values are left.
    share: Loaded,
    unread: usize,
}

impl<'a> Joined<'a> {
    /// Reads the headers of `count` batches, which `open` gives by number.
    ///
    /// # Errors
    ///
    /// If a batch is not sound, or does not fit those before it.
    pub fn new(count: usize, arity: Arity, open: Box<OpenBatch<'a>>) -> Result<Self> {
        let mut plan = Plan::new(arity);
        let mut written_by = None;
        for index in 0..count {
            let (mut source, place) = open(index)?;
            let forms = read_forms(&mut *source)?;
            written_by = written_by.or(source.written_by());
            plan.add(forms).map_err(|error| error.at(&place))?;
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

    /// What had to be guessed in order to join them.
    pub fn warnings(&self) -> Vec<Warning> {
        self.plan.guesses()
    }

    fn load_next_share(&mut self) -> Result<()> {
        let batch = self.next_batch;
        let Some(part) = self.part.filter(|_| batch < self.plan.batches.len()) else {
            let message = "the batches have fewer values than were asked for";
            return Err(Error::new(Code::Shape, message));
        };

        let (mut source, place) = (self.open)(batch)?;
        let stored = read_array(&mut *source, &part.name(self.plan.arity))?;
        let stored = stored.as_ref().map(Array::view);
        let share = self.plan.share(batch, part, stored).map_err(|error| error.at(&place))?;

        self.next_batch += 1;
        self.unread = share.len();
        self.share = Loaded::new([(String::new(), share)], None);
        self.share.next()?;
        Ok(())
    }
}

fn read_forms(batch: &mut dyn Source) -> Result<Forms> {
    let mut forms = Forms::new();
    while let Some(info) = batch.next()? {
        if let Some((part, _)) = Part::parse(&info.name) {
            forms.insert(part, Form { dtype: info.dtype, shape: info.shape().to_vec() });
        }
    }
    batch.finish()?;
    Ok(forms)
}

fn read_array(batch: &mut dyn Source, name: &str) -> Result<Option<Array>> {
    while let Some(info) = batch.next()? {
        if info.name == name {
            return Tensor::of_source(info, batch).into_array().map(Some);
        }
    }
    Ok(None)
}

impl Source for Joined<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let following = self.plan.joined.iter().find(|&(&part, _)| Some(part) > self.part);
        let Some((&part, form)) = following else { return Ok(None) };
        self.part = Some(part);
        self.next_batch = 0;
        self.unread = 0;

        let layout = Layout::packed(&form.shape, Order::C)?;
        Ok(Some(TensorInfo::new(part.name(self.plan.arity), form.dtype, layout, false)))
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut start = 0;
        while start < out.len() {
            if self.unread == 0 {
                self.load_next_share()?;
            }

            let taken = self.unread.min(out.len() - start);
            self.share.fill(out.range(start..start + taken))?;
            self.unread -= taken;
            start += taken;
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

impl fmt::Debug for Joined<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joined").field("parts", &self.plan.joined).finish_non_exhaustive()
    }
}
