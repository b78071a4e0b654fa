//! Batches as one stream of values.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use nd_core::internal::{Buffer, Layout, SliceMut, cast_slice};
use nd_core::{Code, Error, Order, Place, ReleaseRange, Result, Warning};
use nd_io::parallel::Pipeline;
use nd_io::{Source, TensorInfo};

use super::join_plan::{Form, Forms, Plan};
use super::shares::{ShareReader, append};
use super::{Arity, BatchOutline, Part};

/// What opening a batch costs, as so many bytes of values.
const BATCH_COST: u64 = 8 << 10;
/// Small batches are read in runs of this cost, each on one thread.
const RUN_COST: u64 = 1 << 20;
/// Later parts of up to so many bytes are read along with the first, which spares opening every batch again.
const MOST_GATHERED: u64 = 8 << 20;

/// Batches that can be read in any order.
pub trait Batches: Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One batch without its values. Neighbours that are alike may share it.
    #[expect(clippy::missing_errors_doc, reason = "it fails where the batch does")]
    fn outline(&self, index: usize) -> Result<Arc<BatchOutline>>;

    /// One batch's parser.
    #[expect(clippy::missing_errors_doc, reason = "it fails where the batch does")]
    fn open(&self, index: usize) -> Result<Box<dyn Source>>;

    /// Where one batch is.
    fn place(&self, index: usize) -> Place;
}

/// Batches as the named tensors of one data set. It holds one array of a large batch at a time, or
/// those of a few runs of small ones.
pub struct Joined {
    reader: Arc<ShareReader>,
    written_by: Option<ReleaseRange>,
    /// The current tensor, and the later ones that are read along with it.
    parts: Arc<[Part]>,
    /// The first batch whose shares of those have not been asked for.
    next_batch: usize,
    ahead: Pipeline<Result<Vec<Buffer>>>,
    /// The values of the current run of batches, and how many of them have been given out.
    run: Option<Buffer>,
    taken: usize,
    /// The later parts, as far as they have been read.
    gathered: BTreeMap<Part, Buffer>,
}

impl Joined {
    /// Works out the shapes from the batches' headers.
    ///
    /// # Errors
    ///
    /// If a batch is not sound, or does not fit those before it.
    pub fn new(batches: Arc<dyn Batches>, arity: Arity) -> Result<Self> {
        let mut plan = Plan::new(arity);
        let mut written_by = None;
        let mut previous = None;
        for index in 0..batches.count() {
            let outline = batches.outline(index)?;
            if previous.is_some_and(|previous| Arc::ptr_eq(&previous, &outline)) {
                plan.repeat_last();
            } else {
                plan.add(forms_of(&outline)).map_err(|error| error.at(&batches.place(index)))?;
            }
            written_by = written_by.or(outline.written_by);
            previous = Some(outline);
        }

        Ok(Self {
            reader: Arc::new(ShareReader { batches, plan: plan.complete()? }),
            written_by,
            parts: Arc::default(),
            next_batch: 0,
            ahead: Pipeline::default(),
            run: None,
            taken: 0,
            gathered: BTreeMap::new(),
        })
    }

    /// What had to be guessed in order to join them.
    pub fn warnings(&self) -> Vec<Warning> {
        self.reader.plan.guesses()
    }

    fn begin(&mut self, part: Part) {
        let plan = &self.reader.plan;
        let is_whole = |values: &Buffer| values.len() == plan.joined[&part].len();
        self.run = self.gathered.remove(&part).filter(is_whole);
        self.taken = 0;
        self.ahead = Pipeline::default();

        if self.run.is_some() {
            self.parts = [part].into();
            self.next_batch = plan.batches.len();
            return;
        }
        let later_parts = plan.joined.iter().filter(|&(&later, _)| later > part);
        let later_size =
            later_parts.clone().map(|(_, form)| form.size()).fold(0, u64::saturating_add);
        let along = later_parts.map(|(&later, _)| later).filter(|_| later_size <= MOST_GATHERED);
        self.parts = [part].into_iter().chain(along).collect();
        self.next_batch = 0;
        self.gathered.clear();
    }

    fn next_run(&mut self) -> Result<Buffer> {
        while let Some(&part) = self.parts.first()
            && self.next_batch < self.reader.plan.batches.len()
            && self.ahead.has_room()
        {
            self.ask_for_run(part);
        }

        let mut all_values = self.ahead.pop().transpose()?.unwrap_or_default().into_iter();
        let Some(values) = all_values.next() else {
            return Err(Error::new(
                Code::Shape,
                "the batches have fewer values than were asked for",
            ));
        };
        for (&later, more) in self.parts[1..].iter().zip(all_values) {
            let so_far = self.gathered.entry(later).or_insert(Buffer::zeros(more.dtype(), 0)?);
            append(so_far, more)?;
        }
        Ok(values)
    }

    fn ask_for_run(&mut self, part: Part) {
        let plan = &self.reader.plan;
        let first = self.next_batch;
        let mut cost = 0_u64;
        while self.next_batch < plan.batches.len() && cost < RUN_COST {
            cost = cost
                .saturating_add(plan.share_size(self.next_batch, part))
                .saturating_add(BATCH_COST);
            self.next_batch += 1;
        }

        let run = first..self.next_batch;
        let reader = self.reader.clone();
        let parts = self.parts.clone();
        self.ahead.push(cost, move || reader.read_run(run, &parts));
    }
}

fn forms_of(outline: &BatchOutline) -> Forms {
    let form_of = |info: &TensorInfo| {
        let (part, _) = Part::parse(&info.name)?;
        Some((part, Form { dtype: info.dtype, shape: info.shape().to_vec() }))
    };
    outline.tensors.iter().filter_map(form_of).collect()
}

impl Source for Joined {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let plan = &self.reader.plan;
        let following = plan.joined.iter().find(|&(part, _)| Some(part) > self.parts.first());
        let Some((&part, form)) = following else { return Ok(None) };

        let layout = Layout::packed(&form.shape, Order::C)?;
        let info = TensorInfo::new(part.name(plan.arity), form.dtype, layout, false);
        self.begin(part);
        Ok(Some(info))
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut start = 0;
        while start < out.len() {
            let Some(run) = self.run.as_ref().filter(|run| self.taken < run.len()) else {
                // The old run goes first, so that two large ones are never held together.
                self.run = None;
                self.run = Some(self.next_run()?);
                self.taken = 0;
                continue;
            };

            let len = (run.len() - self.taken).min(out.len() - start);
            cast_slice(
                run.as_slice().range(self.taken..self.taken + len),
                out.range(start..start + len),
            );
            self.taken += len;
            start += len;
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

impl fmt::Debug for Joined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joined").field("parts", &self.reader.plan.joined).finish_non_exhaustive()
    }
}
