//! A checked reader of FlatBuffers that holds only a few pages of the file at a time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nd_core::internal::counted;
use nd_core::{Code, Error, Limit, Limits, Result};
use nd_io::Blob;

const PAGE: u64 = 4096;
const MAX_PAGES: usize = 1024;

/// Tables may share what they refer to, so a small file could describe a vast graph. DL4J shares
/// nothing but vtables, and a walk over one of its files meets each byte about once.
const MAX_VISITS_PER_BYTE: u64 = 4;

/// The bytes of a file, and how much more of them may be visited.
pub(super) struct FlatBuffer<'b, 'a> {
    blob: &'b Blob<'a>,
    pages: RefCell<HashMap<u64, Vec<u8>>>,
    budget: Cell<u64>,
    /// The end of the furthest thing that was visited.
    reach: Cell<u64>,
}

/// A table whose vtable has been checked. A field is named by its slot.
#[derive(Clone, Copy)]
pub(super) struct Table<'f> {
    file: &'f FlatBuffer<'f, 'f>,
    position: u64,
    size: u64,
    vtable: u64,
    slots: u64,
}

/// A vector whose elements lie inside the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u64,
    pub len: u64,
}

impl<'b, 'a> FlatBuffer<'b, 'a> {
    pub fn new(blob: &'b Blob<'a>) -> Self {
        let budget = blob.len().saturating_mul(MAX_VISITS_PER_BYTE).into();
        Self { blob, pages: RefCell::default(), budget, reach: Cell::default() }
    }

    pub fn limits(&self) -> &Limits {
        self.blob.cx().limits()
    }

    pub fn root(&self) -> Result<Table<'_>> {
        self.table(self.follow(0)?)
    }

    /// Everything is padded to four bytes, which shows a cut even after the last byte that counts.
    pub fn check_end(&self) -> Result<()> {
        self.require(0, self.reach.get().next_multiple_of(4))
    }

    pub fn error(&self, position: u64, code: Code, message: impl Into<String>) -> Error {
        Error::new(code, message).at(&self.blob.place().at_offset(position))
    }

    fn require(&self, position: u64, len: u64) -> Result<()> {
        let end = position.saturating_add(len);
        let size = self.blob.len();
        if end > size {
            let message = format!(
                "the graph reaches byte {end}, but the file has {}; it is cut off or damaged",
                counted(size, "byte")
            );
            return Err(self.error(position.min(size), Code::Truncated, message));
        }
        self.reach.set(self.reach.get().max(end));
        Ok(())
    }

    fn visit(&self, position: u64, len: u64) -> Result<()> {
        self.require(position, len)?;
        self.charge(len)
    }

    /// Counts work against what the file's size justifies.
    pub fn charge(&self, len: u64) -> Result<()> {
        let left = self.budget.get().checked_sub(len).ok_or_else(|| {
            Error::new(Code::Structure, "the graph refers to the same bytes over and over")
        })?;
        self.budget.set(left);
        Ok(())
    }

    fn fill(&self, mut position: u64, mut out: &mut [u8]) -> Result<()> {
        self.require(position, out.len() as u64)?;
        let mut pages = self.pages.borrow_mut();
        while !out.is_empty() {
            if pages.len() > MAX_PAGES {
                pages.clear();
            }
            let page = match pages.entry(position / PAGE) {
                Entry::Occupied(held) => held.into_mut(),
                Entry::Vacant(absent) => {
                    let section = self.blob.section(position / PAGE * PAGE, PAGE);
                    absent.insert(section.head(usize::MAX)?)
                }
            };
            let available = &page[(position % PAGE) as usize..];
            let (filled, rest) = out.split_at_mut(available.len().min(out.len()));
            filled.copy_from_slice(&available[..filled.len()]);
            position += filled.len() as u64;
            out = rest;
        }
        Ok(())
    }

    pub fn array<const N: usize>(&self, position: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(position, &mut bytes)?;
        Ok(bytes)
    }

    pub fn bytes(&self, run: Run) -> Result<Vec<u8>> {
        self.limits().check(Limit::Text, run.len, "the length of a text")?;
        let mut bytes = vec![0; run.len as usize];
        self.fill(run.start, &mut bytes)?;
        Ok(bytes)
    }

    fn short(&self, position: u64) -> Result<u64> {
        Ok(u16::from_le_bytes(self.array(position)?).into())
    }

    fn follow(&self, position: u64) -> Result<u64> {
        match u32::from_le_bytes(self.array(position)?) {
            ..4 => Err(self.error(position, Code::Structure, "a reference points into itself")),
            step => Ok(position + u64::from(step)),
        }
    }

    fn table(&self, position: u64) -> Result<Table<'_>> {
        let damaged = || self.error(position, Code::Structure, "a table has no sound vtable");
        let step = i32::from_le_bytes(self.array(position)?);
        let vtable = position.checked_add_signed(-i64::from(step)).ok_or_else(damaged)?;
        let vtable_size = self.short(vtable)?;
        let size = self.short(vtable + 2)?;
        if vtable_size < 4 || vtable_size % 2 == 1 || size < 4 {
            return Err(damaged());
        }
        self.require(vtable, vtable_size)?;
        self.visit(position, size)?;
        Ok(Table { file: self, position, size, vtable, slots: vtable_size / 2 - 2 })
    }

    fn vector(&self, position: u64, width: u64) -> Result<Run> {
        let len = u32::from_le_bytes(self.array(position)?).into();
        self.visit(position, 4 + len * width)?;
        Ok(Run { start: position + 4, len })
    }

    fn string(&self, position: u64) -> Result<String> {
        let run = self.vector(position, 1)?;
        if self.array(run.start + run.len)? != [0] {
            return Err(self.error(position, Code::Structure, "a string does not end with NUL"));
        }
        String::from_utf8(self.bytes(run)?)
            .map_err(|_| self.error(position, Code::Encoding, "a string is not UTF-8"))
    }
}

impl<'f> Table<'f> {
    pub fn file(self) -> &'f FlatBuffer<'f, 'f> {
        self.file
    }

    pub fn error(self, code: Code, message: impl Into<String>) -> Error {
        self.file.error(self.position, code, message)
    }

    pub fn has(self, slot: u64) -> Result<bool> {
        Ok(self.field(slot, 0)?.is_some())
    }

    /// Where a field of this width lies, unless it is absent.
    fn field(self, slot: u64, width: u64) -> Result<Option<u64>> {
        if slot >= self.slots {
            return Ok(None);
        }
        match self.file.short(self.vtable + 4 + 2 * slot)? {
            0 => Ok(None),
            offset if offset >= 4 && offset + width <= self.size => {
                Ok(Some(self.position + offset))
            }
            _ => Err(self.error(Code::Structure, format!("field {slot} lies outside its table"))),
        }
    }

    /// The little-endian bytes of a number, which is 0 if it is absent.
    pub fn scalar<const N: usize>(self, slot: u64) -> Result<[u8; N]> {
        self.field(slot, N as u64)?.map_or(Ok([0; N]), |position| self.file.array(position))
    }

    fn referent(self, slot: u64) -> Result<Option<u64>> {
        self.field(slot, 4)?.map(|position| self.file.follow(position)).transpose()
    }

    pub fn table(self, slot: u64) -> Result<Option<Self>> {
        self.referent(slot)?.map(|position| self.file.table(position)).transpose()
    }

    pub fn string(self, slot: u64) -> Result<Option<String>> {
        self.referent(slot)?.map(|position| self.file.string(position)).transpose()
    }

    /// A vector of elements of this width, which is empty if it is absent.
    pub fn vector(self, slot: u64, width: u64) -> Result<Run> {
        self.referent(slot)?.map_or(Ok(Run::default()), |at| self.file.vector(at, width))
    }

    pub fn longs(self, slot: u64) -> Result<Vec<i64>> {
        self.each(slot, 8, |position| self.file.array(position).map(i64::from_le_bytes))
    }

    /// A vector of 32-bit integers.
    pub fn ints(self, slot: u64) -> Result<Vec<i64>> {
        self.each(slot, 4, |position| Ok(i32::from_le_bytes(self.file.array(position)?).into()))
    }

    pub fn doubles(self, slot: u64) -> Result<Vec<f64>> {
        self.each(slot, 8, |position| self.file.array(position).map(f64::from_le_bytes))
    }

    pub fn bytes(self, slot: u64) -> Result<Vec<u8>> {
        self.file.bytes(self.vector(slot, 1)?)
    }

    pub fn booleans(self, slot: u64) -> Result<Vec<bool>> {
        Ok(self.bytes(slot)?.into_iter().map(|byte| byte != 0).collect())
    }

    pub fn tables(self, slot: u64) -> Result<Vec<Self>> {
        self.each(slot, 4, |position| self.file.table(self.file.follow(position)?))
    }

    pub fn strings(self, slot: u64) -> Result<Vec<String>> {
        self.each(slot, 4, |position| self.file.string(self.file.follow(position)?))
    }

    fn each<T>(self, slot: u64, width: u64, read: impl Fn(u64) -> Result<T>) -> Result<Vec<T>> {
        let run = self.vector(slot, width)?;
        (0..run.len).map(|index| read(run.start + index * width)).collect()
    }
}
